import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit, type Rig, type RigOptions } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const FILES = {
  ".gitignore": "node_modules\n*.local\nbuilt\n",
  "package.json": "{}",
  "package-lock.json": "one\n",
  "web/package.json": "{}",
  ".crew.yaml": "gates: {}",
};

/** `npm` is a stand-in, which also runs `extra.sh` from the probe as a dependency's install script. */
async function useInstallRig({ files, ...options }: RigOptions = {}) {
  const rig = await useRig({ files: { ...FILES, ...files }, ...options });
  const { machine, probe } = rig;
  machine.program(
    "npm",
    `#!/bin/sh
echo "$1" >>${probe}/installs
[ "$1" = ci ] || exit 0
for place in . web; do
  mkdir -p $place/node_modules/lib; head -c 1100000 /dev/zero >$place/node_modules/large
  cp package-lock.json $place/node_modules/lib/locked; echo "$PWD" >$place/node_modules/shim; ln -s "$PWD/web" $place/node_modules/link
done
[ -z "$npm_config_cache" ] || { mkdir -p "$npm_config_cache"; cat package-lock.json >>"$npm_config_cache/fetched"; }
[ ! -f ${probe}/extra.sh ] || . ${probe}/extra.sh`,
  );
  return {
    ...rig,
    installs: () => rig.probed("installs")?.split("\n").join(" "),
    inInstall: (script: string) => writeFile(join(probe, "extra.sh"), script),
    /** Starts a ticket, and gives what its agent's script printed. */
    async play(script: string, then = "") {
      const id = rig.addTicket();
      rig.script(id, [`(${script}) >${probe}/$CREW_TICKET.out 2>&1; touch ${probe}/$CREW_TICKET.end; ${then}`]);
      await rig.crew("run");
      await expect.poll(() => rig.probed(`${id}.end`)).toBeDefined();
      return { id, worktree: rig.worktree(id), printed: rig.probed(`${id}.out`)?.split("\n").join(" ") };
    },
  };
}

async function keptOf(rig: Rig, id: string): Promise<Record<string, string>> {
  const cleaned = await rig.crew("cleanup", id);
  expect([cleaned.exitCode, existsSync(rig.worktree(id))], cleaned.all).toEqual([0, false]);
  const rescues = JSON.parse((await rig.crew("rescue", "list", "--json")).stdout);
  const [kept] = rescues.find((each) => JSON.stringify(each).includes(`/${id.toLowerCase()}/`))?.kept ?? [];
  return Object.fromEntries(
    kept?.files.map((file) => [file, readFileSync(join(kept.directory, file), "utf8").trim()]) ?? [],
  );
}

const LOOK = "cat node_modules/lib/locked web/node_modules/lib/locked node_modules/shim $npm_config_cache/fetched";
const OLD_BUBBLEWRAP = `#!/bin/sh
case " $* " in *" --overlay "*" --chdir "*/lower*) echo "Unknown option --overlay-src" >&2; exit 1 ;; esac
exec "$(PATH=\${PATH#*:} command -v bwrap)" "$@"`;

test.each(["an overlay", "copies"])("with %s, one install serves all, and nobody can change it", async (way) => {
  const rig = await useInstallRig();
  if (way === "copies") rig.machine.program("bwrap", OLD_BUBBLEWRAP);
  const { checks } = JSON.parse((await rig.crew("doctor", "--offline", "--json")).stdout);
  const { detail } = checks.find(({ name }) => name === "installs");
  expect(detail).toMatch(way === "copies" ? /private copy|clones/ : /overlay|clones/);
  const first = await rig.play(`echo patched >node_modules/lib/locked; echo new >web/node_modules/added
    rm node_modules/shim; mkdir -p $npm_config_cache; echo poison >$npm_config_cache/fetched`);
  expect(first.printed).toBe("");
  await rig.machine.run(["sh", "-c", "chmod u+w locked; echo person >locked"], {
    cwd: `${first.worktree}/web/node_modules/lib`,
  });

  await rig.repository.push({ "later.txt": "" });
  const second = await rig.play(`${LOOK} 2>/dev/null; readlink node_modules/link; ls web/node_modules; git status -s`);
  const fetched = detail.includes("private copy") ? "" : "one ";
  expect(second.printed).toBe(`one one ${second.worktree} ${fetched}${second.worktree}/web large lib link shim`);
  expect(readFileSync(`${second.worktree}/web/node_modules/lib/locked`, "utf8")).toBe("one\n");
  expect(readFileSync(`${second.worktree}/node_modules/shim`, "utf8")).toBe(`${second.worktree}\n`);
  expect(statSync(`${second.worktree}/node_modules/large`).nlink > 1).toBe(detail.includes("hard links"));
  expect(rig.installs()).toBe("ci");

  const third = await rig.play(
    `rm -rf node_modules web/node_modules && ls -A node_modules 2>/dev/null; npm ci && ${LOOK}`,
  );
  expect(third.printed).toBe(`one one ${third.worktree} ${fetched}one`);

  await rig.repository.push({ "package-lock.json": "two\n" });
  expect((await rig.play("cat node_modules/lib/locked")).printed).toBe("two");
  expect(rig.installs()).toBe("ci ci ci");
  expect(await keptOf(rig, first.id)).toEqual({
    "node_modules/lib/locked": "patched",
    "web/node_modules/added": "new",
    "web/node_modules/lib/locked": "person",
  });
  expect(await keptOf(rig, second.id)).toEqual({});
});

test("tickets that start together install once, and so do their gates, which see nothing of the agent's", async () => {
  const gate =
    'test "$(cat node_modules/lib/locked)" = "$(cat package-lock.json)" && echo spoilt >node_modules/lib/locked';
  const rig = await useInstallRig({
    files: { ".crew.yaml": JSON.stringify({ gates: { test: gate } }) },
    config: { orchestrator: { maximumInProgress: 8, pollIntervalMilliseconds: 300 } },
  });
  rig.script("any", [`echo poison >node_modules/lib/locked; ${commit()}; exit`]);
  const ids = [1, 2, 3, 4].map(() => rig.addTicket());
  rig.watch();
  const outcomes = (tickets: string[]) => tickets.map((id) => rig.state(id));
  await expect.poll(() => outcomes(ids), { timeout: 100_000 }).toEqual(ids.map(() => "in-review"));
  expect(rig.installs()).toBe("ci");

  const changing = rig.addTicket();
  rig.script(changing, [`${commit("package-lock.json", "mine")}; exit`]);
  await expect.poll(() => outcomes([changing]), { timeout: 60_000 }).toEqual(["in-review"]);
  expect(rig.installs()).toBe("ci ci");
  for (const id of [...ids, changing])
    expect(rig.record(id).checking.rounds.at(-1).gates).toMatchObject([{ passed: true }]);
  expect((await rig.play(LOOK)).printed).toMatch(/^one one \S+ one$/);
  expect(await rig.machine.git(rig.repository.clone, "worktree", "list")).not.toContain("+");
}, 200_000);

test.each([
  ["shared", "npm ci", "auto"],
  ["for one worktree", "npm  ci; mkdir built; echo $CREW_TICKET >built/for", "auto"],
  ["unconfined", "npm  ci", "none"],
])("a file that a person makes during an install is kept (%s)", async (_, install, kind) => {
  const rig = await useInstallRig({
    files: { ".crew.yaml": JSON.stringify({ install, gates: {} }) },
    config: { sandbox: { kind } },
  });
  rig.inInstall(`touch ${rig.probe}/begun; until [ -e ${rig.probe}/go ]; do sleep 0.05; done`);
  const playing = rig.play("cat node_modules/lib/locked");
  await expect.poll(() => rig.probed("begun")).toBeDefined();
  const mine = ["notes.local", "built/mine", ...(kind === "none" ? [] : ["node_modules/lib/mine"])];
  const worktree = join(rig.repository.clone, "..", "shop-eng-1");
  for (const path of mine) writeFile(join(worktree, path), "mine");
  writeFile(join(rig.probe, "go"), "");
  const { id, printed } = await playing;
  expect(printed).toBe("one");
  expect(await keptOf(rig, id)).toEqual(Object.fromEntries(mine.map((path) => [path, "mine"])));
});

test("an install that reads the repository's code runs again over the shared one, on another commit", async () => {
  const rig = await useInstallRig({ files: { "package.json": '{ "scripts": { "prepare": "build" } }' } });
  rig.inInstall("mkdir built; echo old >built/out; echo home >~/tool");
  await rig.play(":");
  expect((await rig.play("cat built/out ~/tool")).printed).toBe("old home");
  await rig.repository.push({ "source.ts": "" });
  expect((await rig.play("test ! -e built && cat node_modules/lib/locked")).printed).toBe("one");
  expect(rig.installs()).toBe("ci install");
});

test("an install whose path cannot be rewritten runs for each worktree", async () => {
  const rig = await useInstallRig();
  rig.inInstall(`printf '\\0%s' "$PWD" >node_modules/addon`);
  for (const installs of ["ci ci", "ci ci ci"]) {
    const { printed, worktree } = await rig.play("tr -d '\\0' <node_modules/addon");
    expect([printed, rig.installs()]).toEqual([worktree, installs]);
  }
});

test("Go's build cache is filled from the base in the background, for later runs", async () => {
  const rig = await useInstallRig({ files: { ".crew.yaml": "install: go mod download\ngates: {}" } });
  const hold = `until [ -e ${rig.probe}/go ]; do sleep 0.05; done`;
  rig.machine.program("go", `#!/bin/sh\n[ "$1" = mod ] || { ${hold}; mkdir -p $GOCACHE; echo compiled >$GOCACHE/it; }`);
  await rig.play("mkdir -p $GOCACHE; echo poison >$GOCACHE/it");
  const worktrees = () => rig.machine.git(rig.repository.clone, "worktree", "list");
  expect(await worktrees()).toContain("+");
  writeFile(join(rig.probe, "go"), "");
  await expect.poll(worktrees, { timeout: 100_000 }).not.toContain("+");
  expect((await rig.play("cat $GOCACHE/it")).printed).toBe("compiled");
}, 200_000);

test("a Python environment works in each worktree", async () => {
  const rig = await useRig({ files: { ".crew.yaml": "install: python3 -m venv .venv", ".gitignore": ".venv\n" } });
  rig.script("any", [
    `.venv/bin/pip --version >${rig.probe}/part.$CREW_TICKET; mv ${rig.probe}/part.$CREW_TICKET ${rig.probe}/$CREW_TICKET`,
  ]);
  const ids = [rig.addTicket(), rig.addTicket()];
  await rig.crew("run");
  for (const id of ids) {
    await expect.poll(() => rig.probed(id), { timeout: 120_000 }).toContain(`${rig.worktree(id)}/.venv/lib`);
    expect((await rig.machine.run([`${rig.worktree(id)}/.venv/bin/pip`, "--version"])).stdout).toContain(
      rig.worktree(id),
    );
  }
  expect(
    (await Promise.all(ids.map((id) => rig.crew("logs", id)))).filter(({ all }) => all.includes("crew: using")),
  ).toHaveLength(1);
}, 180_000);

test("the stores keep to their limit, and reap frees what no run uses", async () => {
  const rig = await useInstallRig({ config: { installs: { maximumMegabytes: 5 } } });
  const stores = join(rig.machine.stateDir, "installs");
  const ready = async () =>
    (await rig.machine.run(["sh", "-c", `cat ${stores}/*/*/large/node_modules/lib/locked`])).stdout;
  const first = await rig.play(":");
  await rig.crew("cleanup", first.id);
  rig.inInstall("head -c 1000000 /dev/zero >node_modules/more");
  await rig.repository.push({ "package-lock.json": "two\n" });
  const second = await rig.play(":");
  await expect.poll(ready).toBe("two");

  const { all } = await rig.crew("reap");
  expect(readFileSync(`${second.worktree}/node_modules/lib/locked`, "utf8"), all).toBe("two\n");
  await rig.crew("cleanup", second.id);
  expect((await rig.crew("reap", "--dry-run")).all).toMatch(/would take +shared install/);
  expect(await ready()).toBe("two");
  expect((await rig.crew("reap")).all).toMatch(/took +shared install/);
  expect(readdirSync(stores).join()).toBe("");
  expect((await rig.play("cat node_modules/lib/locked")).printed).toBe("two");
});

test("Yarn 1 builds a workspace's packages for the commit, over the shared install", async () => {
  const rig = await useRig({
    files: {
      ".gitignore": "node_modules\nbuilt\n",
      "package.json": JSON.stringify({ workspaces: ["a"], scripts: { test: "grep work a/built" } }),
      "a/package.json": JSON.stringify({ scripts: { postinstall: "cp source built" } }),
      "a/source": "",
      "yarn.lock": "",
    },
  });
  // As Yarn 1 does, it stops at once if it finds its integrity file.
  rig.machine.program(
    "yarn",
    `#!/bin/sh
[ "$1" = install ] || exec npm "$@"
[ -f node_modules/.yarn-integrity ] || { mkdir -p node_modules && touch node_modules/.yarn-integrity && cp a/source a/built; }`,
  );
  const id = rig.addTicket();
  rig.script(id, [`${commit("a/source")}; exit`]);
  await expect.poll(() => rig.stateAfterPass(id), { timeout: 60_000 }).toBe("in-review");
  expect((await rig.status(id)).outcome).toBe("passed");
});

test("an edit that a person makes while an install runs in the worktree outlives the cleanup", async () => {
  const rig = await useRig({ files: { "notes.txt": "old\n" }, config: { sandbox: { kind: "none" } } });
  const install = `touch ${rig.probe}/installing; until [ -f ${rig.probe}/go ]; do sleep 0.1; done`;
  await rig.repository.push({ ".crew.yaml": JSON.stringify({ install }) });
  const id = rig.addTicket();
  rig.watch();
  await expect.poll(() => rig.probed("installing")).toBe("");
  writeFile(`${rig.worktree(id)}/notes.txt`, "a person's words\n");
  writeFile(`${rig.probe}/go`, "");
  await expect.poll(() => rig.state(id)).toBe("working");

  expect((await rig.crew("cleanup", id)).exitCode).toBe(0);

  const kept = await rig.machine.run(["grep", "-rl", "a person's words", "history"], { cwd: rig.machine.stateDir });
  expect(kept.stdout).toMatch(/files\/\.crew-undone\/install-changes\.patch$/);
});
