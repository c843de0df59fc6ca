import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { freePortBlock } from "../src/jobs/ports.ts";
import { type Bench, until, withBench } from "./rig.ts";
import { deadlineRow, interleaved, median, type Row } from "./row.ts";

const SAMPLES = 9;
const HOUR_MS = 3_600_000;
const POLLS_AN_HOUR = HOUR_MS / 120_000;
const HOURLY_LIMITS = { requests: 2500, complexity: 3_000_000 };
const SHARE_LIMIT = 0.3;
const PROBE_BYTE_LIMIT = 2000;
const SECRET = "dummy-signing-secret";

const floorOf = async (bench: Bench) => (await interleaved(5, [() => bench.timeFloor(1)]))[0];
const requestsOf = (bench: Bench, name: string) => bench.linear.requests.filter(({ operation }) => operation === name);

async function awaitProbes(bench: Bench, count: number) {
  const from = requestsOf(bench, "Probe").length;
  await until("crew has probed", () => requestsOf(bench, "Probe").length >= from + count);
  return requestsOf(bench, "Probe").slice(from);
}

async function timeLabel(bench: Bench, announce: () => unknown = () => {}): Promise<number> {
  const from = Date.now();
  const tickets = bench.addTickets(1);
  await announce();
  return (await bench.startedAt(tickets)) - from;
}

/** What Linear is asked while nothing happens, and how long one probe's cycle is. */
async function idleCost(bench: Bench): Promise<{ rows: Row[]; cycleMs: number }> {
  const probes = await awaitProbes(bench, 4);
  const cycleMs = (probes[3].at - probes[0].at) / 3;
  const sent = bench.linear.requests.filter(({ at }) => at >= probes[0].at);
  const poll = requestsOf(bench, "Board").at(-1);
  const bytesOf = ({ requestBytes, responseBytes }) => requestBytes + responseBytes;
  const bytes = Math.max(...probes.map(bytesOf));
  const each = sent.length / probes.length;
  const probesAnHour = HOUR_MS / cycleMs;
  const requests = probesAnHour * each + POLLS_AN_HOUR;
  const points = probesAnHour * probes[0].complexity + POLLS_AN_HOUR * poll.complexity;
  const shareRow = (unit: string, used: number, limit: number): Row => ({
    work: `Idle Linear ${unit} an hour`,
    measured: Math.round(used).toLocaleString("en"),
    baseline: `${limit.toLocaleString("en")} allowed`,
    ratio: used / limit,
    target: `at most ${SHARE_LIMIT}x`,
    met: used / limit <= SHARE_LIMIT,
  });
  const size = {
    work: "Idle Linear cost of a probe, with 600 old Done tickets",
    measured: `${each} request, ${bytes} bytes both ways`,
    baseline: `${bytesOf(poll)} bytes a full poll`,
    ratio: bytes / bytesOf(poll),
    target: "1 request under 2 KB",
    met: each === 1 && bytes < PROBE_BYTE_LIMIT,
  };
  const shares = [
    shareRow("requests", requests, HOURLY_LIMITS.requests),
    shareRow("complexity points", points, HOURLY_LIMITS.complexity),
  ];
  return { rows: [size, ...shares], cycleMs };
}

export function labelRows(): Promise<Row[]> {
  return withBench({}, async (bench) => {
    const floor = await floorOf(bench);
    for (let index = 0; index < 600; index++) bench.addTicket({ status: "Done", description: "Old. ".repeat(400) });
    await bench.startRuns(4);
    bench.configure({ orchestrator: { maximumInProgress: 32 } });
    bench.watch();
    const { rows, cycleMs } = await idleCost(bench);

    // Labels are spread evenly over the cycle. The first comes just after a probe, which is the worst case.
    const times: number[] = [];
    for (let sample = 0; sample < SAMPLES; sample++) {
      const [probe] = await awaitProbes(bench, 1);
      await sleep(Math.max(0, probe.at + (cycleMs * sample) / SAMPLES - Date.now()));
      times.push(await timeLabel(bench));
      // The next probe sees crew's own move, and polls.
      await awaitProbes(bench, 1);
    }
    return [
      deadlineRow("Label to agent, median", median(times), floor, "floor", 3500),
      deadlineRow("Label to agent, worst", Math.max(...times), floor, "floor", 6000),
      ...rows,
    ];
  });
}

export function webhookRows(): Promise<Row[]> {
  return withBench({}, async (bench) => {
    const floor = await floorOf(bench);
    const { first: webhookPort } = await freePortBlock({ first: 12_000, perRun: 1 }, [], bench.machine.root);
    bench.configure({ linear: { webhookPort } });
    bench.machine.env.LINEAR_WEBHOOK_SECRET = SECRET;
    bench.watch();
    await awaitProbes(bench, 1);

    async function deliver() {
      const body = JSON.stringify({ type: "Issue", action: "update", webhookTimestamp: Date.now() });
      const headers = { "linear-signature": createHmac("sha256", SECRET).update(body).digest("hex") };
      const { status } = await fetch(`http://127.0.0.1:${webhookPort}`, { method: "POST", headers, body });
      if (status !== 200) throw new Error(`The webhook answered ${status}`);
    }
    const [time] = await interleaved(SAMPLES, [() => sleep(1300).then(() => timeLabel(bench, deliver))]);
    return [deadlineRow("Label to agent with a webhook, median", time, floor, "floor", 1000)];
  });
}
