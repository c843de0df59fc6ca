import { CREW_BIN } from "../test/support/machine.ts";
import { withBench } from "./rig.ts";
import { interleaved, type Row, timeRow } from "./row.ts";

function launchRow(tickets: number, fileCount: number, samples: number, limit: number): Promise<Row> {
  return withBench({ fileCount }, async (bench) => {
    const crew = (count: number) => bench.timeLaunch(count, [process.execPath, CREW_BIN, "run"]);
    // Fills the caches of compiled code and config, as a first use does.
    await crew(1);
    const [floor, measured] = await interleaved(samples, [() => bench.timeFloor(tickets), () => crew(tickets)]);
    const size = `${tickets} ${tickets === 1 ? "ticket" : "tickets"}, ${fileCount.toLocaleString("en")} files`;
    return timeRow(`\`crew run\` to agent started: ${size}`, measured, floor, "floor", limit);
  });
}

export async function launchRows(): Promise<Row[]> {
  return [await launchRow(1, 200, 15, 1.15), await launchRow(8, 200, 9, 1.8), await launchRow(32, 200, 5, 2.5)];
}

export async function largeLaunchRows(): Promise<Row[]> {
  return [await launchRow(8, 20_000, 3, 1.3)];
}
