import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CREW_BIN } from "../test/support/machine.ts";
import { type Bench, until, withBench } from "./rig.ts";
import { deadlineRow, interleaved, type Row, timeRow } from "./row.ts";

const SETTLE_MS = 60_000;
const WINDOW_MS = 60_000;
const MS_A_TICK = 10;

interface Size {
  tickets: number;
  live: number;
  finished: number;
}

const SMALL = { tickets: 10, live: 4, finished: 10 };
const HALF = { tickets: 2500, live: 50, finished: 5000 };
const LARGE = { tickets: 5000, live: 100, finished: 10_000 };

function withBoard<T>({ tickets, live, finished }: Size, work: (bench: Bench, ticket: string) => Promise<T>) {
  // Full polls have a row of their own, so none may fall in the idle window.
  return withBench({ config: { orchestrator: { pollIntervalMilliseconds: 3_600_000 } } }, async (bench) => {
    const [ticket] = await bench.startRuns(live);
    bench.addTickets(tickets - live);
    bench.addHistory(finished, ticket);
    return work(bench, ticket);
  });
}

/** Of the processes and of their children that have ended. It needs Linux. */
function processorMs(...pids: number[]): number {
  const ticksOf = (pid: number) => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
  return pids.flatMap(ticksOf).reduce((sum, ticks) => sum + Number(ticks) * MS_A_TICK, 0);
}

async function fullPassMs(bench: Bench): Promise<number> {
  async function pass() {
    const { stdout } = await bench.succeed([
      "sh",
      "-c",
      '"$@" >/dev/null && times',
      "sh",
      process.execPath,
      CREW_BIN,
      "run",
    ]);
    return [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
      (sum, [, m, s]) => sum + (Number(m) * 60 + Number(s)) * 1000,
      0,
    );
  }
  return (await interleaved(3, [pass]))[0];
}

async function costs(bench: Bench, ticket: string) {
  const full = await fullPassMs(bench);
  const pids = [bench.watch().pid, Number((await bench.machine.tmux("display-message", "-p", "#{pid}")).stdout)];
  await sleep(SETTLE_MS);
  const before = processorMs(...pids);
  await sleep(WINDOW_MS);
  const idle = processorMs(...pids) - before;

  const commit = await bench.commitAsAgent(ticket);
  const committedAt = Date.now();
  await until("the commit is imported", () => bench.record(ticket).head === commit);
  return { full, idle, imported: Date.now() - committedAt };
}

export async function scaleRows(): Promise<Row[]> {
  const small = await withBoard(SMALL, costs);
  const half = await withBoard(HALF, fullPassMs);
  const large = await withBoard(LARGE, costs);
  const board = "5,000 tickets, 100 live runs, 10,000 finished runs";
  return [
    timeRow(`${board}: processor time of an idle minute`, large.idle, small.idle, "at 10, 4 and 10", 2),
    timeRow("The same: processor time of a full pass", large.full, half, "at half the size", 2),
    deadlineRow("The same: commit to import", large.imported, small.imported, "at 10, 4 and 10", 1000),
  ];
}
