import { existsSync, mkdirSync, readFileSync, rmSync, truncateSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { processesAlive } from "../../src/os/processes.ts";
import { commit, type Rig } from "../support/crew-rig.ts";
import { CREW_BIN, writeFile } from "../support/machine.ts";
import { useUpkeepRig, worked } from "./worked-rig.ts";

const reap = async (rig: Rig, ...flags: string[]) => JSON.parse((await rig.crew("reap", "--json", ...flags)).stdout);
const kinds = ({ leftovers }) => leftovers.map(({ kind }) => kind).sort();
const noteToken = (rig: Rig) => `echo $CREW_RUN >${rig.probe}/token-$CREW_TICKET`;

function marked(rig: Rig, token: string) {
  const child = rig.machine.run(["sleep", "600"], { env: { CREW_RUN: token } });
  rig.machine.onDispose(() => child.kill());
  return token;
}

test("takes all of a run whose record is gone, saves its work, and leaves what is live or another's", async () => {
  const rig = await useUpkeepRig();
  const { machine, repository } = rig;
  const bulk = "mkdir node_modules; head -c 3000000 /dev/urandom >node_modules/big";
  const lost = await worked(rig, `${noteToken(rig)}; ${commit()}; echo draft >draft.txt; ${bulk}`);
  const live = await worked(rig, noteToken(rig));
  const [lostToken, liveToken] = [lost, live].map((id) => rig.probed(`token-${id}`));
  const lostJob = marked(rig, `${lostToken}-job-7`);
  const spared = [liveToken, marked(rig, `${liveToken}-job-7`), marked(rig, `${lost.toLowerCase()}-0123456789ab`)];
  const secret = (id: string) => writeFile(`${machine.stateDir}/secrets/${id.toLowerCase()}.job-7-0`, "key");
  const [lostSecret, liveSecret] = [secret(lost), secret(live)];
  const trash = writeFile(`${dirname(repository.clone)}/.crew-trash-old-1-files/file`, "x");
  const folder = writeFile(`${repository.clone}-eng-77/mine.txt`, "mine");
  await machine.git(repository.clone, "worktree", "add", "-b", rig.branch("ENG-78"), rig.worktree("ENG-78"));
  rmSync(rig.recordPath(lost));

  const planned = await reap(rig, "--dry-run");
  expect(kinds(planned)).toEqual(["litter", "processes", "secret files", "terminal", "worktree"]);
  expect([rig.worktree(lost), trash, lostSecret].map(existsSync)).toEqual([true, true, true]);
  expect(await rig.windows()).toEqual([lost, live]);

  const { stdout, exitCode } = await rig.crew("reap");

  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/Freed \d+ kB\. Work was saved/)]);
  expect([rig.worktree(lost), trash, lostSecret].filter(existsSync)).toEqual([]);
  expect([rig.worktree(live), liveSecret, folder, rig.worktree("ENG-78")].every(existsSync)).toBe(true);
  expect(await rig.windows()).toEqual([live]);
  expect(await processesAlive(machine.host(), [lostToken, lostJob, ...spared])).toEqual(new Set(spared));
  const [restored] = JSON.parse((await rig.crew("rescue", "restore", lost, "--json")).stdout);
  expect(["work.txt", "draft.txt"].map((file) => readFileSync(`${restored.folder}/${file}`, "utf8"))).toEqual([
    "work\n",
    "draft\n",
  ]);
});

test("has nothing to do on a fresh machine, or for a damaged record, whose jobs a cleanup ends", async () => {
  const rig = await useUpkeepRig();
  expect(await rig.crew("reap")).toMatchObject({ exitCode: 0, all: "Nothing to reap." });
  const id = await worked(rig, noteToken(rig));
  const job = marked(rig, `${rig.probed(`token-${id}`)}-job-3`);
  truncateSync(rig.recordPath(id), 20);

  expect(kinds(await reap(rig))).toEqual([]);
  expect((await rig.crew("cleanup", id)).exitCode).toBe(0);
  expect([existsSync(rig.worktree(id)), await processesAlive(rig.machine.host(), [job])]).toEqual([false, new Set()]);
});

test("leaves the worktree of a crew with another state directory", async () => {
  const rig = await useUpkeepRig();
  const id = await worked(rig, commit());
  const env = { XDG_STATE_HOME: `${rig.machine.root}/other` };

  const { stdout, exitCode } = await rig.machine.run([process.execPath, CREW_BIN, "reap"], { env });

  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("another state directory")]);
  expect([existsSync(rig.worktree(id)), await rig.stateAfterPass(id)]).toEqual([true, "working"]);
});

test("with --all, saves the files of a worktree whose state directory was deleted", async () => {
  const rig = await useUpkeepRig();
  const id = await worked(rig, commit());
  await rig.crew("pause", id);
  for (const name of ["runs", "work"]) rmSync(`${rig.machine.stateDir}/${name}`, { recursive: true });

  expect(await rig.crew("reap", "--all")).toMatchObject({ exitCode: 0 });

  const [restored] = JSON.parse((await rig.crew("rescue", "restore", id, "--json")).stdout);
  expect([existsSync(rig.worktree(id)), existsSync(`${restored.folder}/work.txt`)]).toEqual([false, true]);
});

test("keeps a git store whose repository has left the config, and a worktree whose work cannot be saved", async () => {
  const rig = await useUpkeepRig();
  const id = await worked(rig, `git init -q inner && (cd inner && ${commit()})`);
  rmSync(rig.recordPath(id));
  expect(await rig.crew("reap")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("nested repositories") });

  mkdirSync(`${rig.repository.projectDir}/acme/other`);
  rig.configure({ workspace: { knownRepositories: ["acme/other"] } });
  expect((await reap(rig)).leftovers).toMatchObject([{ leftBecause: expect.stringContaining("may hold commits") }]);
  expect([`${rig.worktree(id)}/inner/work.txt`, `${rig.machine.stateDir}/work/eng-1/git`].every(existsSync)).toBe(true);
});

test("leaves a running review alone, and takes what a killed one left", async () => {
  const rig = await useUpkeepRig();
  await rig.machine.run(["sh", "-c", `git switch -qc topic && ${commit()}`], { cwd: rig.repository.clone });
  rig.script("any", [`pwd >${rig.probe}/reviewing`], "reviewer");
  const review = rig.start("review", "topic", "--agent", "reviewer");
  await expect.poll(() => rig.probed("reviewing")).toContain("review-");

  expect(kinds(await reap(rig))).toEqual([]);
  await review.signal("SIGKILL");

  expect(kinds(await reap(rig))).toContain("worktree");
  expect(existsSync(rig.probed("reviewing"))).toBe(false);
  expect(await rig.machine.git(rig.repository.clone, "branch", "--format=%(refname:short)")).toBe("main\ntopic");
});

test("leaves the base worktree of an active run, and takes it once the record is gone", async () => {
  const gate = "case $PWD in *+base) touch on-base; sleep 600;; esac; false";
  const rig = await useUpkeepRig({ files: { ".crew.yaml": `gates:\n  test: ${JSON.stringify(gate)}\n` } });
  const id = rig.addTicket();
  rig.script(id, [`${commit()}; exit 0`]);
  const base = `${rig.worktree(id)}+base`;
  await expect.poll(() => rig.crew("run").then(() => existsSync(`${base}/on-base`))).toBe(true);

  expect(kinds(await reap(rig))).toEqual([]);
  rmSync(rig.recordPath(id));

  expect(kinds(await reap(rig))).toEqual(expect.arrayContaining(["processes", "worktree"]));
  expect([base, rig.worktree(id)].filter(existsSync)).toEqual([]);
});

test("takes spares, and leaves the run that they were made for", async () => {
  const files = {
    ".crew.yaml": "install: mkdir -p node_modules; head -c 2000000 /dev/urandom >node_modules/big\n",
    large: "x".repeat(2e6),
  };
  const config = { spares: { perRepository: 1 }, installs: { maximumMegabytes: 0 } };
  const rig = await useUpkeepRig({ files, config });
  const id = await worked(rig, "true");
  const watch = rig.watch();
  await expect.poll(async () => (await rig.crew("journal", "count", "--type", "spare.made")).stdout).toBe("1");
  await watch.signal("SIGTERM");

  const { leftovers } = await reap(rig, "--dry-run");
  expect(leftovers).toMatchObject([{ kind: "spare" }]);
  expect(existsSync(leftovers[0].what)).toBe(true);

  expect((await rig.crew("reap")).stdout).toMatch(/Freed 2\.\d MB/);
  await expect.poll(() => existsSync(leftovers[0].what)).toBe(false);
  expect(existsSync(`${rig.worktree(id)}/node_modules/big`)).toBe(true);
});

test("takes secret files that nothing else speaks for only once they are old, and never a login", async () => {
  const rig = await useUpkeepRig();
  const names = ["new-1.agent", "logins/shared", "old-1.agent", "0a1b2c3d-0000-4000-8000-0123456789ab"];
  const files = names.map((name) => writeFile(`${rig.machine.stateDir}/secrets/${name}`, "key"));
  for (const file of files.slice(1)) utimesSync(file, 1, 1);
  await rig.crew("reap");
  expect(files.filter(existsSync)).toEqual(files.slice(0, 2));
});
