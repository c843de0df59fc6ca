import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listIfPresent } from "../src/os/files.ts";
import { type Bench, LINEAR_LATENCY_MS, until, withBench } from "./rig.ts";
import { interleaved, median, type Row, timeRow } from "./row.ts";

const TICKETS = 8;
const LARGE = 20_000;
const SAMPLES = 3;
const PATIENCE_MS = 30 * 60_000;
const POLLING = { pollIntervalMilliseconds: 1000 };

export function readySpares({ machine }: Bench): number {
  const shelves = join(machine.stateDir, "spares");
  return listIfPresent(shelves)
    .flatMap((shelf) => readdirSync(join(shelves, shelf)).map((name) => join(shelves, shelf, name, "ready")))
    .filter((path) => existsSync(path) && statSync(path).size > 0).length;
}

/** Files tickets under a watch. Gives the time from Linear's first answer about them until their last agent starts. */
async function timeFromSeeing(bench: Bench, count: number): Promise<number> {
  const { requests } = bench.linear;
  const asked = requests.length;
  const started = await bench.startedAt(bench.addTickets(count));
  // A write, such as a finished run's last comment, tells crew nothing about the tickets.
  const { at } = requests.slice(asked).find(({ operation }) => operation !== "Write");
  return started - (at + LINEAR_LATENCY_MS);
}

/** A first ticket makes the repository a recently used one. Each sample waits for a full set of spares. */
async function timeWithSpares(bench: Bench, count: number): Promise<number> {
  bench.configure({ orchestrator: POLLING, spares: { perRepository: count } });
  const watch = bench.watch();
  await bench.startedAt(bench.addTickets(1));
  const times: number[] = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    await until("the spares are ready", () => readySpares(bench) === count, PATIENCE_MS);
    await bench.repository.push({ "later.txt": `The base has moved on ${sample + 1} times.\n` });
    await sleep(1000);
    times.push(await timeFromSeeing(bench, count));
  }
  await watch.signal("SIGINT");
  return median(times);
}

function readySparesRow(): Promise<Row> {
  return withBench({ fileCount: LARGE }, async (bench) => {
    const [floor] = await interleaved(SAMPLES, [() => bench.timeFloor(TICKETS)]);
    const work =
      "The same under `--watch` with spares ready (`spares.perRepository: 8`), from first seeing the tickets";
    return timeRow(work, await timeWithSpares(bench, TICKETS), floor, "floor", 0.3);
  });
}

/** One ticket is filed as eight go to Done, and another once their folders are being deleted. The slower counts. */
function cleanupRow(): Promise<Row> {
  return withBench(
    { fileCount: LARGE, config: { orchestrator: POLLING, spares: { perRepository: 0 } } },
    async (bench) => {
      const folder = join(bench.repository.clone, "..");
      const watch = bench.watch();
      const [alone, saving, deleting]: number[][] = [[], [], []];
      for (let sample = 0; sample < SAMPLES; sample++) {
        const finished = bench.addTickets(TICKETS);
        await bench.startedAt(finished);
        await bench.succeed(["sync"]);
        await sleep(2000);
        alone.push(await timeFromSeeing(bench, 1));
        await sleep(2000);
        for (const ticket of finished) bench.linear.setStatus(ticket, "Done");
        saving.push(await timeFromSeeing(bench, 1));
        await until("the worktrees are gone", () => !finished.map(bench.worktree).some(existsSync), PATIENCE_MS);
        deleting.push(await timeFromSeeing(bench, 1));
        await until("the files are gone", () => !readdirSync(folder).some((name) => name.startsWith(".")), PATIENCE_MS);
      }
      await watch.signal("SIGINT");
      const during = Math.max(median(saving), median(deleting));
      return timeRow(
        "A launch during the cleanup of 8 worktrees of 20,000 files",
        during,
        median(alone),
        "alone",
        1.15,
      );
    },
  );
}

export async function spareRows(): Promise<Row[]> {
  return [await readySparesRow(), await cleanupRow()];
}
