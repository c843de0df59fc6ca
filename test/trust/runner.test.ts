import { expect, test } from "vitest";
import { useRemoteRig } from "../remote/rig.ts";
import { commit } from "../support/crew-rig.ts";
import { remoteTip, turn } from "../support/delivery-rig.ts";

test("the cap holds while a runner is down, and pausing its run frees the slot", async () => {
  const rig = await useRemoteRig("ssh", { config: { orchestrator: { maximumInProgress: 1 } } });
  const there = rig.addRemote();
  rig.script("any", [commit()]);
  await expect.poll(() => rig.stateAfterPass(there)).toBe("working");
  rig.runner.cut();
  const here = rig.addTicket();
  expect((await rig.crew("run")).stdout).toContain(`\`crew pause ${there}\` frees the slot`);
  expect(rig.state(here)).toBeUndefined();

  await rig.crew("pause", there);
  expect(await rig.stateAfterPass(here)).toBe("working");
  rig.runner.restore();
  await rig.crew("run");
  expect(rig.record(there)).toMatchObject({ state: "paused", launch: { phase: "ended" } });
});

test("a runner's disk has the floor too", async () => {
  const rig = await useRemoteRig("ssh", { config: { orchestrator: { minimumFreeDiskMegabytes: 1 } } });
  rig.runner.program(
    "df",
    "#!/bin/sh\nprintf 'Filesystem Blocks Used Available Capacity Mounted\\n/dev/x 900 888 12 99%% /\\n'",
  );
  const id = rig.addRemote();
  expect((await rig.crew("run")).stdout).toMatch(/on the runner \S+, free disk is under 1 MB/);
  expect(rig.state(id)).toBeUndefined();
});

test("on a runner, a reviewer's commit is brought in, and the agent cannot drop it unasked", async () => {
  const rig = await useRemoteRig("ssh");
  const { machine, repository } = rig;
  const id = rig.addRemote();
  rig.script(id, [turn(), `test -e theirs.txt && git reset -q --hard HEAD~ && ${turn("more.txt")}`]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  await machine.git(repository.upstream, "fetch", "-q");
  await machine.git(repository.upstream, "checkout", "-q", rig.branch(id));
  const theirs = await repository.push({ "theirs.txt": "a suggestion" });
  await rig.crew("send", id, "One more thing");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("needs-input");
  expect(rig.record(id).reason).toContain(`drops ${theirs.slice(0, 7)}`);
  expect(await remoteTip(rig, id)).toBe(theirs);
});
