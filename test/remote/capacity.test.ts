import { join } from "node:path";
import { expect, test } from "vitest";
import { listIfPresent } from "../../src/os/files.ts";
import { tryLock } from "../../src/os/lock.ts";
import { useRemoteRig } from "./rig.ts";

test("two watching crews that each see a runner's last place put one run there", async () => {
  const rig = await useRemoteRig("ssh", {
    each: { capacity: 1 },
    config: { orchestrator: { pollIntervalMilliseconds: 300 } },
  });
  const lock = (name: string) => tryLock(join(rig.machine.stateDir, "locks", name));
  async function isBeingStarted(id: string) {
    const release = await lock(`run-${id.toLowerCase()}`);
    release?.();
    return release === undefined;
  }
  // While this is held, a start can be planned and not yet written down.
  const releaseSlots = await lock("slots");
  const first = rig.addRemote({ priority: 4 });
  const one = rig.watch();
  await expect.poll(() => isBeingStarted(first)).toBe(true);
  process.kill(one.pid, "SIGSTOP");
  const urgent = rig.addRemote({ priority: 1 });
  rig.watch();
  await expect.poll(() => isBeingStarted(urgent)).toBe(true);
  process.kill(one.pid, "SIGCONT");
  releaseSlots();

  await expect.poll(() => [first, urgent].map(rig.state)).toContain("working");
  await expect.poll(async () => (await rig.crew("status")).stdout).toContain("at its capacity of 1");
  expect(listIfPresent(join(rig.machine.stateDir, "runs"))).toHaveLength(1);
});
