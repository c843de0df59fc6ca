import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PROJECT_ROOT } from "../test/support/machine.ts";
import { withBench } from "./rig.ts";
import { median, type Row } from "./row.ts";

const LIMIT_MB = 90;
const GROWTH_LIMIT = 1.05;

const megabytes = (value: number) => `${value.toFixed(0)} MB`;

/** An hour of idle watching over 4 runs and 20 queued tickets, on a clock that runs `speed` times as fast. */
export function memoryRows(speed: number): Promise<Row[]> {
  const options = { linear: { latencyMs: 100 / speed }, config: { orchestrator: { stallMinutes: 120 } } };
  return withBench(options, async (bench) => {
    await bench.startRuns(4);
    bench.addTickets(20);
    const bare = await bench.succeed([process.execPath, "-p", "process.memoryUsage.rss()"]);
    const bareMegabytes = Number(bare.stdout) / 1e6;
    const NODE_OPTIONS = `--require "${join(PROJECT_ROOT, "test/support/fast-clock.cjs")}"`;
    if (speed > 1) Object.assign(bench.machine.env, { NODE_OPTIONS, CLOCK_SPEED: String(speed) });
    const { pid } = bench.watch();

    const minutes: number[] = [];
    while (minutes.length < 60) {
      await sleep(60_000 / speed);
      minutes.push((Number((await bench.succeed(["ps", "-o", "rss=", "-p", String(pid)])).stdout) * 1024) / 1e6);
    }
    const [most, early, late] = [Math.max(...minutes), median(minutes.slice(10, 20)), median(minutes.slice(50))];
    const hour = speed > 1 ? `an hour at ${speed}x speed` : "an hour";
    return [
      {
        work: `Idle \`--watch\` memory, most in ${hour}`,
        measured: megabytes(most),
        baseline: `${megabytes(bareMegabytes)} bare Node`,
        ratio: most / bareMegabytes,
        target: `at most ${LIMIT_MB} MB`,
        met: most <= LIMIT_MB,
      },
      {
        work: "The same, in the last ten minutes",
        measured: megabytes(late),
        baseline: `${megabytes(early)} in the second ten`,
        ratio: late / early,
        target: `at most ${GROWTH_LIMIT}x`,
        met: late / early <= GROWTH_LIMIT,
      },
    ];
  });
}
