import { expect, onTestFinished, test, vi } from "vitest";
import { openCrew } from "../../src/app/open.ts";
import { loadConfig } from "../../src/config/load.ts";
import { HostWatch } from "../../src/engine/observe/host-watch.ts";
import { commit } from "../support/crew-rig.ts";
import { useRig } from "../support/use-rig.ts";

/** A run whose agent waits for the file `go`, watched until it rests. The clock then all but stops, so nothing sweeps. */
async function restingRun(thenDo: string) {
  const rig = await useRig();
  const id = rig.addTicket();
  rig.script(id, [`until [ -e ${rig.probe}/go ]; do sleep 0.1; done; ${thenDo}`]);
  await rig.crew("run");
  await expect.poll(() => rig.prompts(id)).toHaveLength(1);
  const { env } = rig.machine;
  const crew = openCrew((await loadConfig(env)).config, { env, logToFile: false, print() {} });
  const watch = new HostWatch(crew, "local", { watching: true, since: Date.now(), onChange() {} }, () => {});
  onTestFinished(() => watch.close());
  const reads = vi.spyOn((await crew.site("local")).host, "read");

  let now = Date.now();
  async function look(laterMs = 0) {
    now += laterMs;
    watch.askIfDue(crew.runs.list().runs, now);
    await vi.waitUntil(() => !watch.poll.pending, { timeout: 30_000 });
    const seen = watch.poll.value?.get(id.toLowerCase());
    expect(seen?.fingerprint).toEqual(expect.any(String));
    return seen;
  }
  await look();
  expect(reads).toHaveBeenCalled();
  const before = await look(31_000);
  reads.mockClear();
  await look(600);
  expect(reads).not.toHaveBeenCalled();
  return { rig, id, look, before, go: () => rig.machine.run(["touch", `${rig.probe}/go`]) };
}

test("a resting run is woken by its agent's commit", async () => {
  const { look, before, go } = await restingRun(commit());
  await go();
  await expect.poll(async () => (await look(2)).fingerprint).not.toBe(before.fingerprint);
});

test("a resting run is woken by a person's commit", async () => {
  const { rig, id, look, before } = await restingRun(":");
  await rig.machine.git(rig.worktree(id), "commit", "--allow-empty", "--message", "Mine");
  await expect.poll(async () => (await look(2)).fingerprint).not.toBe(before.fingerprint);
});

test("a resting run is woken by its agent's exit", async () => {
  const { look, go } = await restingRun("exit 3");
  await go();
  await expect.poll(async () => (await look(2)).launch?.progress).toEqual({ stage: "exited", exitCode: 3 });
});
