import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { createRepository } from "../support/repository.ts";
import { installCodexbar } from "../support/stand-ins/codexbar.ts";
import { useRig } from "../support/use-rig.ts";

test("a labelled ticket becomes an agent in its own worktree, on a fresh base", async () => {
  const rig = await useRig();
  const { machine, repository, linear } = rig;
  const base = await repository.push({ "new.txt": "pushed after the clone was made" });
  const id = rig.addTicket({ title: "Add a cart" });
  rig.script(id, [commit()]);

  const result = await rig.crew("run");

  expect(result.exitCode, result.all).toBe(0);
  expect(result.stdout).toContain(rig.configPath);
  expect(linear.statusOf(id)).toBe("In Progress");
  expect(await rig.windows()).toEqual([id]);
  expect(linear.comments(id)).toMatchObject([{ body: expect.stringContaining(rig.branch(id)) }]);
  await expect.poll(async () => (await rig.status(id)).changedFiles).toEqual(["work.txt"]);
  expect(rig.prompts(id)).toEqual([expect.stringContaining("Add a cart")]);
  expect(await machine.git(repository.clone, "rev-parse", `${rig.branch(id)}~1`)).toBe(base);
  expect(await machine.git(rig.worktree(id), "status", "--short", "--branch")).toBe(`## ${rig.branch(id)}`);

  await rig.crew("run");
  expect(rig.prompts(id)).toHaveLength(1);
});

test("ready tickets start by urgency up to the cap, across pages, and each of the rest has its reason", async () => {
  const rig = await useRig({ linear: { pageLimit: 2 }, config: { orchestrator: { maximumInProgress: 3 } } });
  const noPriority = rig.addTicket();
  const low = rig.addTicket({ priority: 4 });
  const blocker = rig.addTicket({ labels: [] });
  const blocked = rig.addTicket({ priority: 1, blockedBy: [blocker] });
  const freed = rig.addTicket({ priority: 2, blockedBy: [rig.addTicket({ status: "Canceled" })] });
  const parent = rig.addTicket({ priority: 1 });
  rig.addTicket({ parent, labels: [] });
  const lost = rig.addTicket({ priority: 1, description: "Somewhere else" });
  rig.addTicket({ status: "In Progress" });
  rig.addTicket({ status: "Backlog", priority: 1 });

  expect((await rig.crew("run")).exitCode).toBe(0);

  const { runs, queue } = await rig.status();
  expect(runs.map(({ ticket }) => ticket).sort()).toEqual([low, freed].sort());
  expect(queue).toMatchObject([
    { ticket: blocked, reason: `blocked by ${blocker} (Todo)`, held: false },
    { ticket: parent, reason: expect.stringContaining("sub-issues") },
    { ticket: lost, held: true },
    { ticket: noPriority, reason: expect.stringContaining("waiting for a slot") },
  ]);
  expect(rig.linear.comments(lost)).toMatchObject([{ body: expect.stringContaining("held") }]);

  rig.linear.update(lost, { description: "In shop" });
  await rig.crew("run");
  expect(rig.linear.comments(lost)).toEqual([]);
});

test("a dry run prints the plan and changes nothing", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 1 } } });
  const [first, second, lost] = [rig.addTicket(), rig.addTicket(), rig.addTicket({ description: "" })];

  const { stdout, exitCode } = await rig.crew("run", "--dry-run");

  expect(exitCode).toBe(0);
  expect(stdout).toMatch(new RegExp(`${first} +would start scripted in acme/shop`));
  expect(stdout).toMatch(new RegExp(`${second} +skipped: waiting for a slot`));
  expect(stdout).toMatch(new RegExp(`${lost} +held: `));
  expect(rig.linear.requests.map(({ operation }) => operation)).toEqual(["Board"]);
  expect(existsSync(rig.machine.stateDir)).toBe(false);
  expect(readdirSync(`${rig.repository.projectDir}/acme`)).toEqual(["shop"]);
});

test("eight tickets start at once, on one fetch, while git's config lock is held", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 8 } } });
  const { machine, repository } = rig;
  const ids = Array.from({ length: 8 }, () => rig.addTicket());
  await machine.git(
    repository.clone,
    "config",
    "remote.origin.uploadpack",
    `echo $PPID >>${rig.probe}/fetches; git-upload-pack`,
  );
  const lock = writeFile(`${repository.clone}/.git/config.lock`, "");

  const result = await rig.crew("run");

  expect(result.exitCode, result.all).toBe(0);
  await expect.poll(() => ids.map((id) => rig.prompts(id).length)).toEqual(ids.map(() => 1));
  const branches = await machine.git(repository.clone, "branch", "--format=%(refname:short)");
  expect(branches.split("\n").sort()).toEqual(["main", ...ids.map(rig.branch)].sort());
  expect(existsSync(lock)).toBe(true);
  // The fetch, and beside it the question of which branch is the remote's default.
  expect(rig.probed("fetches").split("\n").length).toBeLessThanOrEqual(2);
  expect(new Set(ids.map((id) => rig.record(id).ports.first)).size).toBe(8);
});

test("a ticket that cannot start leaves nothing behind, frees its slot and fails the command", async () => {
  const rig = await useRig({
    config: { orchestrator: { maximumInProgress: 1 }, workspace: { knownRepositories: ["acme/shop", "acme/gone"] } },
  });
  const broken = rig.addTicket({ description: "In acme/gone", priority: 1 });
  const fine = rig.addTicket();

  const result = await rig.crew("run");

  expect(result.exitCode).toBe(1);
  expect(result.stderr).toContain("acme/gone");
  expect([rig.state(broken), rig.linear.statusOf(broken)]).toEqual(["failed", "Todo"]);
  expect(rig.linear.comments(broken)[0].body).toContain("Could not start");
  expect(await rig.windows()).toEqual([fine]);
});

test("a fetch that never answers times out and holds up no other repository", async () => {
  const rig = await useRig({
    config: { git: { fetchTimeoutSeconds: 3 }, workspace: { knownRepositories: ["acme/shop", "acme/slow"] } },
  });
  const slow = await createRepository(rig.machine, "acme/slow");
  await rig.machine.git(slow.clone, "config", "remote.origin.uploadpack", "sleep 100; git-upload-pack");
  const [stuck, fine] = [rig.addTicket({ description: "In acme/slow" }), rig.addTicket()];

  expect((await rig.crew("run")).exitCode).toBe(1);

  expect(rig.record(stuck).reason).toContain("timed out");
  expect(rig.record(fine).launch.at).toBeLessThan(rig.record(stuck).since);
});

test("labels pick the model, by session use for agent-any", async () => {
  const definitions = {
    scripted: { usage: { codexbar: {} } },
    reviewer: { usage: { codexbar: {} } },
    tester: { usage: { codexbar: {} } },
  };
  const rig = await useRig({ config: { models: { definitions } } });
  const codexbar = installCodexbar(rig.machine);
  codexbar.setSessionUse("scripted", 50);
  codexbar.setSessionUse("reviewer", 10);
  codexbar.setSessionUse("tester", 90);
  const [any, unknown, spent] = ["agent-any", "Agent-Nonsense", "agent-tester"].map((label) =>
    rig.addTicket({ labels: [label] }),
  );

  const result = await rig.crew("run");

  expect([rig.record(any).agent, rig.record(unknown).agent]).toEqual(["reviewer", "scripted"]);
  expect(result.stderr).toContain("agent-nonsense names no model");
  expect((await rig.status(spent)).reason).toContain("tester is at 90%");
});

test("one named ticket starts alone, labelled or not, and past the cap", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 1 } } });
  const [other, named, unlabelled] = [
    rig.addTicket(),
    rig.addTicket(),
    rig.addTicket({ labels: [], status: "Backlog" }),
  ];

  expect((await rig.crew("run", "--ticket", named.toLowerCase())).exitCode).toBe(0);
  expect((await rig.crew("setup", unlabelled)).exitCode).toBe(0);
  expect((await rig.crew("setup", unlabelled)).stdout).toContain("is working");

  expect(await rig.windows()).toEqual([named, unlabelled]);
  expect([other, named, unlabelled].map(rig.linear.statusOf)).toEqual(["Todo", "In Progress", "In Progress"]);
  await expect.poll(() => rig.prompts(unlabelled)).toHaveLength(1);
  expect(await rig.crew("setup", "ENG-99")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("no ticket ENG-99"),
  });
  expect((await rig.crew("run", "--watch", "--ticket", other)).exitCode).toBe(2);
});

test.each([
  ["memory", { minimumFreeMemoryMegabytes: 1e9 }],
  ["disk", { minimumFreeDiskMegabytes: 1e12 }],
])("tickets stay queued while %s is low", async (what, orchestrator) => {
  const rig = await useRig({ config: { orchestrator } });
  const id = rig.addTicket();
  expect((await rig.crew("run")).exitCode).toBe(0);
  expect(await rig.status()).toMatchObject({
    runs: [],
    queue: [{ ticket: id, reason: expect.stringContaining(`free ${what}`) }],
  });
});

test("a hold on launches keeps tickets queued until it is released", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  await rig.crew("pause");
  expect(await rig.stateAfterPass(id)).toBeUndefined();
  await rig.crew("resume");
  expect(await rig.stateAfterPass(id)).toBe("working");
});

test("Markdown tickets follow the same rules", async () => {
  const rig = await useRig({ config: { linear: undefined, tickets: { directory: "~/tickets" } } });
  const file = (name, front) =>
    writeFile(
      `${rig.machine.home}/tickets/${name}.md`,
      `---\nlabels: [agent-scripted]\n${front}\n---\n# ${name}\n\nIn shop.\n`,
    );
  file("T-1", "status: Todo");
  file("T-2", "status: Todo\nblockers: [T-1]");
  file("T-3", "status: [");

  expect((await rig.crew("run")).exitCode).toBe(0);
  expect(await rig.status()).toMatchObject({
    runs: [{ ticket: "T-1", state: "working" }],
    queue: expect.arrayContaining([
      expect.objectContaining({ ticket: "T-2", held: false }),
      expect.objectContaining({ ticket: "T-3", held: true }),
    ]),
  });

  file("T-1", "status: Done");
  await rig.crew("run");
  expect(await rig.windows()).toEqual(["T-2"]);
});
