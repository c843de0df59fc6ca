import { expect, test } from "vitest";
import which from "which";
import { commit } from "../support/crew-rig.ts";
import { GATED, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { CREW_BIN, writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

test.each([
  ["Canceled", undefined],
  ["Backlog", "paused"],
])("a ticket moved to %s just before the push is neither pushed nor moved", async (status, state) => {
  const rig = await useRig();
  const id = rig.addTicket();
  rig.script(id, [turn()]);
  // The delivery is held at its first word to the remote, by which time the pass has read the board.
  rig.machine.program(
    "git",
    `#!/bin/sh
case " $* " in *" ls-remote -- origin refs/heads/"*)
  touch ${rig.probe}/delivering; until [ -e ${rig.probe}/go ]; do sleep 0.05; done ;;
esac
exec ${which.sync("git")} "$@"\n`,
  );
  const passes = (async () => {
    while (rig.probed("go") === undefined) await rig.crew("run");
  })();
  await expect.poll(() => rig.probed("delivering")).toBe("");
  rig.linear.setStatus(id, status);
  writeFile(`${rig.probe}/go`, "");
  await passes;
  await expect.poll(() => rig.stateAfterPass(id)).toBe(state);
  expect([await remoteTip(rig, id), rig.linear.statusOf(id)]).toEqual(["", status]);
});

test("Backlog, or removing the last agent label, pauses a run, and undoing that resumes it", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  rig.script(id, [commit()]);
  const settles = (state) => expect.poll(() => rig.stateAfterPass(id)).toBe(state);
  await settles("working");
  rig.linear.setStatus(id, "Backlog");
  await settles("paused");
  expect(rig.record(id).reason).toContain("moved to Backlog");
  rig.linear.setStatus(id, "In Progress");
  await settles("working");

  rig.linear.update(id, { labels: ["bug"] });
  await settles("paused");
  await rig.crew("resume", id);
  await settles("working");
  expect(await rig.stateAfterPass(id)).toBe("working");
});

test("a ticket started by name from Backlog with no label is worked, and a person's status outlasts delivery", async () => {
  const rig = await useRig();
  const id = rig.addTicket({ status: "Backlog", labels: [] });
  rig.script(id, [`until [ -e ${rig.probe}/go ]; do sleep 0.05; done; ${turn()}`]);
  await rig.crew("run", "--ticket", id);
  expect([await rig.stateAfterPass(id), rig.linear.statusOf(id)]).toEqual(["working", "In Progress"]);
  rig.linear.setStatus(id, "In QA");
  writeFile(`${rig.probe}/go`, "");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect(rig.linear.statusOf(id)).toBe("In QA");
});

test("an integration's In Progress takes no slot in another crew, and its In QA is not overwritten", async () => {
  const rig = await useRig({ files: GATED, config: { orchestrator: { maximumInProgress: 1 } } });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket();
  rig.script(id, [turn()]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  rig.linear.setStatus(id, "In Progress");
  const next = rig.addTicket();
  const elsewhere = { env: { XDG_STATE_HOME: `${rig.machine.root}/other` } };
  const dryRun = await rig.machine.run([process.execPath, CREW_BIN, "run", "--dry-run"], elsewhere);
  expect(dryRun.stdout).toMatch(new RegExp(`${next} +would start`));

  await github.merge(github.pullRequests[0]);
  rig.linear.setStatus(id, "In QA");
  await expect.poll(() => rig.stateAfterPass(id)).toBeUndefined();
  expect(rig.linear.statusOf(id)).toBe("In QA");
});

test("a ticket filed while launches are on hold waits, and says so", async () => {
  const rig = await useRig();
  await rig.crew("pause");
  const filed = await rig.crew("new", "Add an export");
  expect([filed.exitCode, filed.stdout]).toEqual([
    0,
    expect.stringContaining("It waits, because launches are on hold"),
  ]);
  expect(await rig.stateAfterPass("ENG-1")).toBeUndefined();
  await rig.crew("resume");
  expect(await rig.stateAfterPass("ENG-1")).toBe("working");
});

test("a cleaned-up run's ticket holds no slot, and slots that others all hold are in the inbox", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 1 } } });
  const abandoned = rig.addTicket();
  await rig.crew("run");
  await rig.crew("cleanup", abandoned);
  expect(rig.linear.statusOf(abandoned)).toBe("In Progress");
  const next = rig.addTicket();
  expect(await rig.stateAfterPass(next)).toBe("working");
  await rig.crew("cleanup", next);

  const theirs = rig.addTicket({ status: "In Progress" });
  const last = rig.addTicket();
  expect(await rig.stateAfterPass(last)).toBeUndefined();
  expect((await rig.crew("inbox")).stdout).toMatch(new RegExp(`slots[\\s\\S]*${theirs}.*countOthers`));
  rig.configure({ orchestrator: { countOthers: false } });
  expect(await rig.stateAfterPass(last)).toBe("working");
});
