import { appendFileSync, mkdirSync, renameSync, rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { turn } from "../support/delivery-rig.ts";
import { CREW_BIN, PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const HOUR_MS = 3_600_000;

async function rigWithClock(config = {}) {
  const rig = await useRig({ config });
  const file = writeFile(`${rig.machine.root}/jump`, "0");
  Object.assign(rig.machine.env, {
    CLOCK_JUMP: file,
    NODE_OPTIONS: `--require ${PROJECT_ROOT}test/support/jumping-clock.cjs`,
  });
  return { rig, jump: (ms) => renameSync(writeFile(`${file}.new`, String(ms)), file) };
}

test("a clock that is set back holds up neither the watch nor a retry", async () => {
  const { rig, jump } = await rigWithClock({ orchestrator: { retryDelaySeconds: 3 } });
  const retried = rig.addTicket();
  rig.script(retried, ["exit 1", turn()]);
  rig.watch();
  await expect.poll(() => rig.state(retried)).toBe("waiting");
  jump(-HOUR_MS);
  const fresh = rig.addTicket();
  await expect.poll(() => [rig.state(retried), rig.state(fresh)]).toEqual(["in-review", "working"]);
});

test("sleep spends no budget and stalls no agent, with or without a watch", async () => {
  const { rig, jump } = await rigWithClock({ orchestrator: { budget: { minutes: 30 } } });
  const id = rig.addTicket();
  await rig.crew("run");
  jump(8 * HOUR_MS);
  expect(await rig.stateAfterPass(id)).toBe("working");
  const watch = rig.watch();
  await expect.poll(() => watch.output()).toContain(id);
  jump(16 * HOUR_MS);
  const later = rig.addTicket();
  await expect.poll(() => rig.state(later)).toBe("working");
  expect(rig.record(id)).toMatchObject({
    state: "working",
    launch: expect.not.objectContaining({ nudgedAt: expect.anything() }),
  });
});

test("a watch whose state directory fills up says why it waits, and goes on by itself", async () => {
  const rig = await useRig({
    config: { orchestrator: { pollIntervalMilliseconds: 200, minimumFreeDiskMegabytes: 20 } },
  });
  const { machine } = rig;
  mkdirSync(machine.stateDir, { recursive: true });
  const smallDisk = ["bwrap", "--dev-bind", "/", "/", "--size", String(32 * 2 ** 20), "--tmpfs", machine.stateDir];
  const script = `echo $$ >${rig.probe}/pid; exec "$@"`;
  const watch = machine.run([...smallDisk, "sh", "-c", script, "sh", process.execPath, CREW_BIN, "run", "--watch"]);
  let output = "";
  watch.all.on("data", (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output).toContain("Watching");
  const pid = Number(rig.probed("pid"));
  machine.onDispose(() => process.kill(pid) && watch);
  const disk = `/proc/${pid}/root${machine.stateDir}`;
  const first = rig.addTicket();
  rig.script("any", [`until [ -e ${rig.probe}/go ]; do sleep 0.05; done; ${turn()}`]);
  await expect.poll(() => rig.linear.statusOf(first)).toBe("In Progress");

  expect(() => appendFileSync(`${disk}/filler`, Buffer.alloc(40 * 2 ** 20))).toThrow("ENOSPC");
  await expect.poll(() => output).toContain(`the disk of ${machine.stateDir} is full`);
  const second = rig.addTicket();
  await expect.poll(() => output).toContain(`${second}: queued: the disk of`);
  truncateSync(`${disk}/filler`, 16 * 2 ** 20);
  await expect.poll(() => output).toContain(`${second}: queued: free disk is under 20 MB`);
  rmSync(`${disk}/filler`);
  writeFile(`${rig.probe}/go`, "");
  await expect.poll(() => [first, second].map(rig.linear.statusOf)).toEqual(["In Review", "In Review"]);
});

test("an action that failed is a problem only for as long as it is owed", async () => {
  const rig = await useRig({ config: { orchestrator: { pollIntervalMilliseconds: 1000 } } });
  const id = rig.addTicket();
  rig.script(id, [`until [ -f ${rig.probe}/go ]; do sleep 0.1; done; ${turn()}`]);
  rig.watch();
  await expect.poll(() => rig.linear.statusOf(id)).toBe("In Progress");
  rig.linear.inject({ kind: "fail", operation: "Write", times: 1000 });
  writeFile(`${rig.probe}/go`, "");
  const problems = async () => (await rig.status()).problems.join();
  await expect.poll(problems).toContain(`${id}: move failed`);

  rig.linear.setStatus(id, "Canceled");

  await expect.poll(problems).not.toContain("move failed");
});
