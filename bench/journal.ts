import { openJournal } from "../src/store/journal/journal.ts";
import { createRig } from "../test/support/crew-rig.ts";
import { CREW_BIN, createMachine, type Machine, writeFile } from "../test/support/machine.ts";
import { interleaved, type Row, timeRow } from "./row.ts";

const SAMPLES = 15;
const MEMORY_LIMIT_MB = 150;
const SLOWDOWN_LIMIT = 1.5;
// "No slower", with room for the noise of starting a process.
const APPEND_LIMIT = 1.15;

async function fill(machine: Machine, entries: number) {
  const journal = openJournal(machine.stateDir, { redact: (text) => text });
  for (let index = 1; index <= entries; index++) {
    const ticket = `ENG-${Math.ceil(index / 40)}`;
    journal.append({
      type: "run.state",
      severity: "info",
      actor: "crew",
      ticket,
      run: ticket.toLowerCase(),
      summary: "The agent finished, so the gates are running",
      payload: { from: "working", to: "verifying" },
    });
    if (index % 5000 === 0) await journal.flush();
  }
  await journal.flush();
}

async function crew(machine: Machine, args: string[], nodeOptions: string[] = []) {
  const result = await machine.run([process.execPath, ...nodeOptions, CREW_BIN, "journal", ...args]);
  if (result.exitCode !== 0) throw new Error(`crew journal ${args.join(" ")}: ${result.all}`);
  return result;
}

async function sizesRow(work: string, limit: number, machines: Machine[], args: (index: number) => string[]) {
  const timings = machines.map((machine, index) => async () => (await crew(machine, args(index))).durationMs);
  const [small, large] = await interleaved(SAMPLES, timings);
  return timeRow(work, large, small, "at a thousand", limit);
}

/** Each pass starts a ticket, so that it has something to journal. */
async function passRow(machines: Machine[]) {
  const config = { orchestrator: { maximumInProgress: SAMPLES } };
  const rigs = await Promise.all(machines.map((machine) => createRig(machine, { config })));
  const timings = rigs.map((rig) => async () => {
    const ticket = rig.addTicket();
    const { all, durationMs } = await rig.crew("run");
    if (rig.state(ticket) !== "working") throw new Error(`crew run: ${all}`);
    return durationMs;
  });
  const [small, large] = await interleaved(SAMPLES, timings);
  return timeRow("A pass with a million journal entries", large, small, "at a thousand", APPEND_LIMIT);
}

async function verifyMegabytes(machine: Machine) {
  const probe = writeFile(
    `${machine.root}/peak-memory.cjs`,
    'process.on("exit", () => require("node:fs").writeSync(2, String(process.resourceUsage().maxRSS)));',
  );
  const { stderr } = await crew(machine, ["verify"], ["--require", probe]);
  return (Number(stderr) * 1024) / 1e6;
}

export async function journalRows(): Promise<Row[]> {
  const sizes = [1000, 1_000_000];
  const machines = sizes.map(() => createMachine());
  try {
    for (const [index, machine] of machines.entries()) await fill(machine, sizes[index]);
    const listing = await sizesRow("Last 50 of a million journal entries", SLOWDOWN_LIMIT, machines, () => [
      "--lines",
      "50",
    ]);
    const [small, large] = [await verifyMegabytes(machines[0]), await verifyMegabytes(machines[1])];
    const memory = {
      work: "Peak memory verifying a million journal entries",
      measured: `${large.toFixed(0)} MB`,
      baseline: `${small.toFixed(0)} MB at a thousand`,
      ratio: large / small,
      target: `under ${MEMORY_LIMIT_MB} MB`,
      met: large < MEMORY_LIMIT_MB,
    };
    const markLast = (index: number) => ["priority", String(sizes[index]), "--mark", "high"];
    const appending = await sizesRow("Appending to a million journal entries", APPEND_LIMIT, machines, markLast);
    return [listing, memory, appending, await passRow(machines)];
  } finally {
    for (const machine of machines) await machine.dispose();
  }
}
