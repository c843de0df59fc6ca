import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import type { ResolvedConfig } from "../../src/domain/config.ts";
import { expiringLeftovers } from "../../src/engine/rescue/expiry.ts";
import { useRemoteRig } from "../remote/rig.ts";
import { commit, type Rig } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useUpkeepRig, worked } from "../upkeep/worked-rig.ts";

const FILES = {
  "src/app.ts": "",
  ".gitignore": ".env\nnode_modules\nbuild/\n*.sqlite\nodd\n",
  ".crew.yaml": `install: "mkdir -p node_modules/lib && for n in a b c d; do echo $n >node_modules/lib/$n.js; done"
copy: [.env]
`,
};
const WORK = String.raw`${commit()}; mkdir -p src/build odd/locked odd/empty
  echo plan >src/build/plan.ts; head -c 1500000 /dev/urandom >labels.sqlite
  echo mine >node_modules/lib/mine.js; echo patched >node_modules/lib/a.js
  touch -r node_modules/lib/b.js /tmp/then; echo B >node_modules/lib/b.js; touch -r /tmp/then node_modules/lib/b.js
  cd odd; echo 1 >"$(printf 'two\nlines')"; echo 2 >"$(printf 'caf\351')"; echo 3 >"-rf 'x' \"*\""; echo 4 >locked/in
  echo 5 >run; chmod 750 run; chmod 555 locked; ln -s /nowhere link; git init -q inner; cd ..`;
const DESCRIBE = String.raw`find src/build labels.sqlite odd node_modules/lib/[abm]* -printf '%M %l %p\n' \
  -type f -exec cksum {} \; | LC_ALL=C sort`;

const sh = async (rig: Rig, cwd: string, script: string) =>
  (await rig.machine.run(["sh", "-ec", script], { cwd })).stdout;
const json = async (rig: Rig, ...args: string[]) => JSON.parse((await rig.crew(...args, "--json")).stdout);

async function expectAllComesBack(rig: Rig, id: string, worktree: string) {
  const before = await sh(rig, worktree, DESCRIBE);
  expect(before).toContain("src/build/plan.ts");
  const cleaned = await rig.crew("cleanup", id);
  expect([cleaned.exitCode, existsSync(worktree)], cleaned.all).toEqual([0, false]);
  const [{ kept }] = await json(rig, "rescue", "list");
  expect(kept[0].files.filter((file: string) => !file.startsWith("odd/"))).toEqual([
    "labels.sqlite",
    ...["a", "b", "mine"].map((name) => `node_modules/lib/${name}.js`),
    "src/build/plan.ts",
  ]);
  expect(kept[0].expiresAt).toBeUndefined();
  const [{ folder, notCopied }] = await json(rig, "rescue", "restore", id);
  expect([await sh(rig, folder, DESCRIBE), notCopied]).toEqual([before, []]);
  await sh(rig, rig.machine.root, `chmod -R u+w . ${kept[0].directory} 2>/dev/null || :`);
  return kept[0].directory;
}

test("only what the install made or the clone has is deleted, and all the rest comes back", async () => {
  const rig = await useUpkeepRig({ files: FILES });
  writeFile(`${rig.repository.clone}/.env`, "key");
  const id = await worked(rig, WORK);
  const { ino } = statSync(`${rig.worktree(id)}/labels.sqlite`);
  const directory = await expectAllComesBack(rig, id, rig.worktree(id));
  expect(statSync(`${directory}/labels.sqlite`).ino).toBe(ino);
});

test.runIf(process.platform === "linux")(
  "so it does when the history is on another file system, once a copy works",
  async () => {
    const rig = await useUpkeepRig({ files: FILES });
    const elsewhere = mkdtempSync("/dev/shm/crew-test-");
    rig.machine.onDispose(() => rmSync(elsewhere, { recursive: true, force: true }));
    const id = await worked(rig, WORK);
    rmSync(`${rig.machine.stateDir}/history`, { recursive: true, force: true });
    symlinkSync(elsewhere, `${rig.machine.stateDir}/history`);
    const tar = await sh(rig, "/", "command -v tar");
    // Writes past the limit fail as they do on a full disk.
    rig.machine.program("tar", `#!/bin/sh\ntrap '' XFSZ; ulimit -f 100; exec ${tar} "$@"\n`);

    expect((await rig.crew("cleanup", id)).all).toMatch(/left in place: Could not copy.*labels\.sqlite/s);

    rig.machine.program("tar", `#!/bin/sh\nexec ${tar} "$@"\n`);
    await expectAllComesBack(rig, id, rig.worktree(id));
  },
);

test("a runner's leftovers come home", async () => {
  const rig = await useRemoteRig("ssh", { files: FILES });
  const id = await worked(rig, WORK, rig.addRemote());
  await expectAllComesBack(rig, id, rig.record(id).worktree.path);
});

test("many files are a short line everywhere, and bulky ones expire on the date shown", async () => {
  const rig = await useUpkeepRig({ files: FILES });
  const id = await worked(rig, "echo key >.env; mkdir build; (cd build; touch $(seq -f a-built-file-%g.js 1514))");
  const outputs = [await rig.crew("cleanup", id), await rig.crew("status", id), await rig.crew("rescue", "list")];
  const [{ kept }] = await json(rig, "rescue", "list");
  const [{ directory, expiresAt, bulky }] = kept;
  expect(Math.round((Date.parse(expiresAt) - Date.now()) / 86_400_000)).toBe(30);
  expect(bulky).toEqual({ fileCount: 1514, bytes: 0 });
  for (const { all } of outputs) {
    expect(all).toMatch(new RegExp(`\\.env, .* and 1510 more.*1514 bulky .* until ${expiresAt.slice(0, 10)}`));
    expect(all.length).toBeLessThan(2500);
  }
  expect(readFileSync(`${directory}.txt`, "utf8").match(/\n/g)).toHaveLength(1515);
  expect(await sh(rig, rig.machine.stateDir, "grep -rl a-built-file-999 . | grep -v crew-trash | sort")).toMatch(
    /^\S+files\.bulky\n\S+files\.txt$/,
  );

  const crew = { stateDir: rig.machine.stateDir, config: { rescue: { keepBulkyDays: 30 } } as ResolvedConfig };
  const daysBefore = (days: number) => expiringLeftovers(crew, Date.parse(expiresAt) - days * 86_400_000);
  expect([daysBefore(8), daysBefore(7)]).toMatchObject([[], [{ ticket: id, directory, fileCount: 1514 }]]);

  rig.configure({ rescue: { keepBulkyDays: 1e-9 } });
  await rig.crew("reap");
  expect(readdirSync(`${directory}/build`)).toHaveLength(1514);

  const again = await worked(
    rig,
    "echo key >.env; mkdir build; head -c 11000000 /dev/zero | tee big.sqlite >build/big",
  );
  await rig.crew("cleanup", again);
  const [due] = (await json(rig, "rescue", "list", again))[0].kept;
  writeFile(`${due.directory}/build/added`, "by a person");
  expect((await rig.crew("reap", "--dry-run")).stdout).toMatch(/would take +expired files +22\.0 MB/);
  expect((await rig.crew("reap")).stdout).toMatch(/took +expired files/);
  const [left] = (await json(rig, "rescue", "list", again))[0].kept;
  expect([left.files, left.expiresAt]).toEqual([[".env", "build/added"], undefined]);
  expect(await sh(rig, rig.machine.stateDir, "grep -rh 'deleted the bulky' journal*")).toContain(due.directory);
});

test("a run whose small git files a power cut emptied is resumed, and then cleaned up, with nothing lost", async () => {
  const rig = await useUpkeepRig();
  const id = await worked(rig, `${commit()}; echo stashed >>README.md; git stash -q; echo new >new.txt`);
  const run = id.toLowerCase();
  const work = `${rig.machine.stateDir}/work/${run}`;
  const admin = `${rig.repository.clone}/.git/worktrees/crew-${run}`;
  const files = [`${work}/control/git/pointer`, `${work}/git/HEAD`, `${admin}/crew-state`, `${rig.worktree(id)}/.git`];
  const cutPower = async () => {
    await rig.crew("pause", id);
    for (const file of files) writeFile(file, "");
  };
  await cutPower();
  rig.script(id, [`git stash list | wc -l >${rig.probe}/stashes`]);
  await rig.crew("resume", id);
  await expect.poll(() => rig.probed("stashes")).toBe("1");
  await cutPower();
  expect((await rig.crew("cleanup", id)).exitCode).toBe(0);
  const [{ folder }, stash] = await json(rig, "rescue", "restore", id);
  expect(await sh(rig, folder, `cat work.txt new.txt ${stash.folder}/README.md`)).toBe("work\nnew\n# shop\nstashed");
});

test("a clone that git cannot read is reported in git's words", async () => {
  const rig = await useUpkeepRig();
  await rig.machine.git(rig.repository.projectDir, "init", "-q");
  writeFile(`${rig.repository.clone}/.git/HEAD`, "");
  const id = rig.addTicket();
  for (const args of [
    ["setup", id],
    ["repos", "list"],
    ["repos", "add", rig.repository.clone],
    ["doctor", "--offline"],
  ]) {
    const { all } = await rig.crew(...args);
    expect(all, args[0]).toContain("not a git repository");
    expect(all, args[0]).not.toContain("no remote");
  }
});
