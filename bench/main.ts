import "../scripts/shell-imports.ts";
import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";
import { boardRows } from "./board.ts";
import { commandRows, startUpRows } from "./commands.ts";
import { installRows } from "./installs.ts";
import { journalRows } from "./journal.ts";
import { labelRows, webhookRows } from "./label.ts";
import { largeLaunchRows, launchRows } from "./launch.ts";
import { memoryRows } from "./memory.ts";
import { remoteRows } from "./remote.ts";
import type { Row } from "./row.ts";
import { scaleRows } from "./scale.ts";
import { spareRows } from "./spares.ts";

const GROUPS: Record<string, () => Promise<Row[]>> = {
  launch: launchRows,
  large: largeLaunchRows,
  spares: spareRows,
  installs: installRows,
  label: labelRows,
  webhook: webhookRows,
  "start-up": startUpRows,
  memory: () => memoryRows(30),
  scale: scaleRows,
  remote: remoteRows,
  board: boardRows,
  journal: journalRows,
  commands: commandRows,
};
/** Run only when named. */
const SLOW_GROUPS: typeof GROUPS = { hour: () => memoryRows(1) };
const ALL_GROUPS = { ...GROUPS, ...SLOW_GROUPS };

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(ALL_GROUPS, name));
if (unknown !== undefined) {
  console.error(`There is no group ${unknown}. The groups are ${Object.keys(ALL_GROUPS).join(", ")}.`);
  process.exit(2);
}

const printRow = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
console.log(`${hardware}, ${type()}, Node ${process.versions.node}, load ${loadavg()[0].toFixed(1)} at the start.\n`);
printRow("Work", "Measured", "Baseline", "Ratio", "Target", "Met");
printRow(...Array(6).fill("---"));
for (const name of asked.length > 0 ? asked : Object.keys(GROUPS)) {
  try {
    for (const { work, measured, baseline, ratio, target, met } of await ALL_GROUPS[name]()) {
      printRow(work, measured, baseline, `${ratio.toFixed(2)}x`, target, met ? "yes" : "**no**");
      if (!met) process.exitCode = 1;
    }
  } catch (error) {
    console.error(`The group ${name} failed:`, error);
    process.exitCode = 1;
  }
}
