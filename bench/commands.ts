import { CREW_BIN } from "../test/support/machine.ts";
import { type Bench, withBench } from "./rig.ts";
import { interleaved, type Row, timeRow } from "./row.ts";

const timeCrew = async (bench: Bench, ...args: string[]) =>
  (await bench.succeed([process.execPath, CREW_BIN, ...args])).durationMs;

export function startUpRows(): Promise<Row[]> {
  return withBench({}, async (bench) => {
    await bench.startRuns(8);
    const [bare, help, status] = await interleaved(31, [
      async () => (await bench.succeed([process.execPath, "-e", "0"])).durationMs,
      () => timeCrew(bench, "--help"),
      () => timeCrew(bench, "status"),
    ]);
    return [
      timeRow("`crew --help`", help, bare, "bare Node", 2),
      timeRow("`crew status`, 8 runs", status, bare, "bare Node", 4),
    ];
  });
}

export async function commandRows(): Promise<Row[]> {
  return [];
}
