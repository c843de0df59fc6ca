import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { addRunners } from "../test/remote/runners.ts";
import { writeFile } from "../test/support/machine.ts";
import { installClaude } from "../test/support/stand-ins/claude.ts";
import { type Bench, until, withBench } from "./rig.ts";
import type { Row } from "./row.ts";

const MAX_ROUND_TRIPS = 5;
/** Long enough that calls sent together all leave before the first answer is back. */
const LATENCY_MS = 300;
const PATIENCE_MS = 60_000;

interface Trips {
  cold: number;
  warm: number;
}

/** Counted at a relay in front of a real sshd, from the ticket being filed until the terminal has run its script. */
async function countTrips(bench: Bench, model: string): Promise<Trips> {
  const [runner] = await addRunners(bench, "ssh");
  runner.program("claude", readFileSync(installClaude(bench.machine), "utf8"));
  const login = { accessToken: "dummy-access", refreshToken: "dummy-refresh", expiresAt: Date.now() + 3_600_000 };
  writeFile(`${runner.home}/.claude/.credentials.json`, JSON.stringify({ claudeAiOauth: login }));
  await bench.crew("remote", "bootstrap", runner.name, bench.repository.name);
  runner.setLatency(LATENCY_MS);

  async function launch(): Promise<number> {
    const before = runner.roundTrips();
    const id = bench.addTicket({ labels: ["agent-remote", `agent-${model}`], description: "In acme/shop. @@hang" });
    await until(`${id} is launched`, () => bench.record(id)?.launch?.generation, PATIENCE_MS);
    const trips = runner.roundTrips() - before;
    // Looking at this run would add trips to the next one's count.
    runner.setLatency(0);
    await until(`${id} is in progress`, () => bench.record(id).reported.settled, PATIENCE_MS);
    bench.linear.setStatus(id, "Done");
    await until(`${id} is cleaned up`, () => bench.record(id) === undefined, PATIENCE_MS);
    // Until what crew remembers of the runner between the launches of one pass has lapsed.
    await sleep(2500);
    runner.setLatency(LATENCY_MS);
    return trips;
  }

  bench.watch();
  const cold = await launch();
  // The link's heartbeat can fall beside a launch and add one.
  return { cold, warm: Math.min(await launch(), await launch()) };
}

export async function remoteRows(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [model, name] of Object.entries({ scripted: "a plain agent", claude: "Claude Code (stand-in)" })) {
    const options = { linear: { latencyMs: 0 }, config: { orchestrator: { pollIntervalMilliseconds: 200 } } };
    const { cold, warm } = await withBench(options, (bench) => countTrips(bench, model));
    rows.push({
      work: `Launch ${name} on a prepared SSH runner, link open`,
      measured: `${warm} round trips (${cold} with no link yet, ssh login included)`,
      baseline: `${MAX_ROUND_TRIPS} round trips`,
      ratio: warm / MAX_ROUND_TRIPS,
      target: `at most ${MAX_ROUND_TRIPS}`,
      met: warm <= MAX_ROUND_TRIPS,
    });
  }
  return rows;
}
