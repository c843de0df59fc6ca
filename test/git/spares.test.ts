import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { shellCommand } from "../../src/os/shell.ts";
import { commit, useRig } from "./rig.ts";

const NPM = `#!/bin/sh
mkdir -p node_modules ~/.npm ~/.tool; cp package-lock.json node_modules/locked; echo kept | tee ~/.npm/download >~/.tool/made
[ ! -f extra.sh ] || . ./extra.sh`;
const PROJECT = {
  ".gitignore": ".env\nnode_modules\n.venv\n",
  "package.json": "{}",
  "package-lock.json": "one",
  "src/a": "a\n",
  "src/b": "b\n",
};

/** `npm` is a stand-in here, which also runs the repository's `extra.sh` as a dependency's install script. */
async function useSpares(files = {}, options = {}) {
  const rig = await useRig({ name: "acme/shop", files: { ...PROJECT, ...files }, ...options });
  rig.machine.program("npm", NPM);
  const spares = await rig.worktrees.spares();
  const base = () => spares.fetchBase(rig.repository.name);
  return {
    ...rig,
    spares,
    base,
    make: async () =>
      spares.make({
        repository: rig.repository.name,
        base: await base(),
        environment: "same",
        token: "spare",
        stop: new AbortController().signal,
        async install(text, { path, home, control, access }) {
          const policy = { ...access, home, controlDir: control };
          const result = await rig.host.exec(rig.sandbox.wrap({ ...shellCommand(text), cwd: path }, policy).command);
          if (result.exitCode !== 0) throw new Error(result.stderr);
        },
      }),
    take: async (worktree = rig.worktree, environment = "same") =>
      (await rig.worktrees.create(worktree, await base(), { environment })).spare,
  };
}

test.each(["auto", "none"])("a spare is moved in and switched to the fresh base (sandbox %s)", async (kind) => {
  const rig = await useSpares({}, { kind });
  const made = await rig.make();
  expect(await rig.spares.isCurrent(made, await rig.base(), "same")).toBe(true);
  const { ino } = statSync(`${made.path}/files/src/a`);
  expect(await rig.spares.list()).toEqual([made]);
  expect(await rig.inClone("git worktree list | grep -c .; git for-each-ref | grep -c .; ls -A ..")).toBe("1\n3\nshop");
  await rig.shell(rig.repository.upstream, "git rm -q src/b");
  const tip = await rig.repository.push({ "src/c": "c\n" });
  await rig.inClone("git gc -q --prune=now");

  expect(await rig.take()).toEqual({ installed: true });

  expect(statSync(`${rig.worktree.path}/src/a`).ino).toBe(ino);
  expect(await rig.agent("git rev-parse HEAD; git status -s; cat src/* node_modules/locked")).toBe(`${tip}\na\nc\none`);
  expect(await rig.agent("cat ~/.tool/made")).toBe("kept");
  await rig.agent(commit("work"));
  expect((await rig.remove()).saved).toMatchObject([{ what: "commits" }]);
  await expect.poll(() => rig.spares.list()).toEqual([]);
});

test("cleanup knows what a spare's install made, also where its path was rewritten", async () => {
  const extra = 'echo "$PWD" >node_modules/path; ln -s "$PWD/src" node_modules/link; echo 1 >node_modules/patched';
  const rig = await useSpares({ "extra.sh": extra });
  await rig.make();
  expect(await rig.take()).toEqual({ installed: true });
  await rig.agent("echo 2 >node_modules/patched");
  expect((await rig.remove()).keptFiles).toEqual([`${rig.keepDir}/node_modules/patched`]);
});

test.each([
  ["a lockfile", (rig) => rig.repository.push({ "package-lock.json": "two" })],
  ["a workspace's manifest", (rig) => rig.repository.push({ "packages/x/package.json": "{}" })],
  ["a patch", (rig) => rig.repository.push({ "patches/x+1.0.0.patch": "" })],
  ["tool config", (rig) => rig.repository.push({ ".npmrc": "omit=dev" })],
  ["the command", (rig) => rig.repository.push({ ".crew.yaml": "copy: [.env]\ninstall: npm ci --ignore-scripts" })],
  ["a copied file", (rig) => rig.inClone("echo B >.env")],
  ["what it installed", (rig) => rig.shell(rig.host.stateDir, "rm -r spares/*/*/files/node_modules")],
  ["the toolchain", (rig) => rig.machine.program("npm", `${NPM}\n# newer`)],
])("when %s has changed, only the checkout and the downloads are used", async (_, change) => {
  const rig = await useSpares({ ".crew.yaml": "copy: [.env]" });
  await rig.inClone("echo A >.env");
  const made = await rig.make();
  expect(existsSync(`${made.path}/files/.env`)).toBe(false);
  expect(await rig.spares.isCurrent(made, await rig.base(), "same")).toBe(true);
  expect(await rig.spares.isCurrent(made, await rig.base(), "another secret")).toBe(false);
  await change(rig);
  expect(await rig.spares.isCurrent(made, await rig.base(), "same")).toBe(false);

  expect(await rig.take()).toEqual({ installed: false });

  expect(await rig.agent("git status -s --ignored; cat ~/.npm/download; test ! -e ~/.tool")).toBe("!! .env\nkept");
  expect(await rig.person("cat .env")).toBe(await rig.inClone("cat .env"));
});

test.each([
  ["a prepare script", { "package.json": '{ "scripts": { "prepare": "tsc" } }' }],
  ["a workspace's postinstall", { "x/package.json": '{ "scripts": { "postinstall": "gen" } }' }],
  ["a folder as a dependency", { "package.json": '{ "dependencies": { "x": "file:x" } }' }],
  ["a custom command", { ".crew.yaml": "install: npm ci && cat src/a" }],
  ["a dependency that sets up git hooks", { "extra.sh": "git config core.hooksPath .hooks" }],
  ["a dependency that edits a tracked file", { "extra.sh": "echo edited >src/a" }],
])("with %s, the install must run again over the warm tree", async (_, files) => {
  const rig = await useSpares(files);
  await rig.make();
  expect(await rig.take()).toEqual({ installed: false });
  expect(await rig.agent("git status -s; cat node_modules/locked")).toBe("one");
});

describe("an install that records its path", () => {
  const SHIM = `printf '#!/bin/sh\\ncat "%s/src/a"\\n' "$PWD" >node_modules/shim; chmod +x node_modules/shim
    ln -sfn "$PWD/src" node_modules/link`;

  test("has its shims and links pointed at the worktree, also when the state directory is behind a link", async () => {
    const rig = await useSpares({ "extra.sh": SHIM });
    mkdirSync(`${rig.machine.root}/elsewhere`);
    mkdirSync(rig.host.stateDir, { recursive: true });
    symlinkSync(`${rig.machine.root}/elsewhere`, `${rig.host.stateDir}/spares`);
    await rig.make();
    expect(await rig.take()).toEqual({ installed: true });
    expect(await rig.agent("node_modules/shim; cat node_modules/link/b; ls node_modules")).toBe(
      "a\nb\nlink\nlocked\nshim",
    );
  });

  test("gives a Python virtual environment that works", async () => {
    const rig = await useSpares({ ".crew.yaml": "install: test -d .venv || python3 -m venv .venv" });
    await rig.make();
    expect(await rig.take()).toEqual({ installed: false });
    const venv = `${rig.worktree.path}/.venv`;
    expect(await rig.agent(".venv/bin/pip --version")).toContain(`${venv}/lib`);
    expect(await rig.agent(". .venv/bin/activate; python -c 'import sys; print(sys.prefix)'")).toBe(venv);
  }, 180_000);

  test.each([
    ["in a binary file", { "extra.sh": `printf '\\0%s' "$PWD" >node_modules/addon` }, {}],
    ["encoded", { "extra.sh": `echo "$PWD" | sed 's|/|%2F|g' >node_modules/url` }, {}],
    ["as a link that climbs out", { "extra.sh": "ln -s ../../home node_modules/out" }, {}],
    ["where the worktree's has a quote", { "extra.sh": SHIM }, { name: "acme/it's shop" }],
  ])("%s is left out", async (_, files, options) => {
    const rig = await useSpares(files, options);
    await rig.make();
    expect(await rig.take()).toEqual({ installed: false });
    expect(await rig.agent("git status -s --ignored; cat src/a")).toBe("a");
  });
});

test.each([
  ["cannot run twice", "mkdir node_modules", "auto"],
  ["is a custom one and would run unconfined", "mkdir -p node_modules", "none"],
])("an install that %s is left to the launch", async (_, install, kind) => {
  const rig = await useSpares({ ".crew.yaml": `install: ${install}` }, { kind });
  await rig.make();
  expect(await rig.take()).toEqual({ installed: false });
  expect(await rig.agent("git status -s --ignored")).toBe("");
});

test.each([
  ["the attributes changed", (rig) => rig.repository.push({ ".gitattributes": "* text eol=crlf" })],
  ["git's line endings changed", (rig) => rig.inClone("git config core.autocrlf true")],
  ["its files are gone", (_, { path }) => rmSync(`${path}/files`, { recursive: true })],
  ["its index is damaged", (rig, { path }) => rig.shell(path, "echo damaged >index")],
  ["it was never finished", (_, { path }) => renameSync(`${path}/ready`, `${path}/almost`)],
  ["the branch exists", (rig) => rig.inClone("git branch jo-eng-1")],
  [
    "its commit was rewritten and collected",
    async (rig) => {
      await rig.shell(rig.repository.upstream, "git commit -q --amend -m other; git push -qf");
      await rig.inClone(
        "git fetch -q; git reset -q --hard @{u}; git reflog expire --all --expire=now; git gc -q --prune=now",
      );
    },
  ],
])("the checkout is an ordinary one when %s", async (_, spoil) => {
  const rig = await useSpares();
  await spoil(rig, await rig.make());
  expect(await rig.take()).toBeUndefined();
  expect(await rig.agent("git status -s --ignored; ls src")).toBe("a\nb");
});

test("a tracked file that has gone from a spare is noticed by a watch, and put back by a launch", async () => {
  const rig = await useSpares();
  const made = await rig.make();
  rmSync(`${made.path}/files/src/a`);
  expect(await rig.spares.isCurrent(made, await rig.base(), "same")).toBe(false);
  expect(await rig.take()).toEqual({ installed: true });
  expect(await rig.agent("git status -s; cat src/a")).toBe("a");
});

test("four launches at once share out two spares", async () => {
  const rig = await useSpares();
  await Promise.all([rig.make(), rig.make()]);
  const places = [1, 2, 3, 4].map((n) => rig.worktrees.locate(rig.repository.name, `eng-${n}`));
  const taken = await Promise.all(places.map((place) => rig.take(place)));
  expect(taken.filter(Boolean)).toHaveLength(2);
  expect(places.map(({ path }) => existsSync(`${path}/node_modules/locked`))).toEqual(taken.map(Boolean));
  for (const { path } of places) expect(await rig.shell(path, "git status -s; cat src/a")).toBe("a");
});

test.each(
  [1, 2, 3].flatMap((nth) => [
    [nth, "before"],
    [nth, "after"],
  ]),
)("a kill at move %i, %s it, still gives a whole worktree", async (nth, when) => {
  const rig = await useSpares();
  await rig.make();
  const count = `${rig.machine.root}/moves`;
  const mv = rig.machine.program(
    "mv",
    `#!/bin/sh\necho >>${count}; [ $(wc -l <${count}) = ${nth} ] || exec /bin/mv "$@"
      ${when === "after" ? '/bin/mv "$@"' : ""}\nkill -9 $PPID`,
  );
  await expect(rig.take()).rejects.toThrow();
  rmSync(mv);
  expect(await rig.take()).toBeUndefined();
  expect(await rig.agent("git status -s; cat src/a")).toBe("a");
  const left = await rig.spares.list();
  expect(left).toMatchObject([{ state: "unfinished" }]);
  expect(await rig.spares.remove(left[0])).toBe(true);
  expect(await rig.spares.list()).toEqual([]);
});

test("with the state directory on another file system, the files wait beside the clone, hidden", async () => {
  const rig = await useSpares();
  rig.machine.program("ln", '#!/bin/sh\n[ "$1" != repository ] && exec /bin/ln "$@"');
  const beside = () => readdirSync(dirname(rig.repository.clone)).sort();
  await rig.make();
  const second = await rig.make();
  expect(beside()).toEqual([expect.stringMatching(/^\.crew-spare-/), expect.stringMatching(/^\.crew-spare-/), "shop"]);
  await rig.spares.remove(second);
  expect(await rig.take()).toEqual({ installed: true });
  await expect.poll(beside).toEqual(["shop", "shop-eng-1"]);
});
