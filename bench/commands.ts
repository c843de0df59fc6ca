import { CREW_BIN, writeFile } from "../test/support/machine.ts";
import { type Bench, withBench } from "./rig.ts";
import { deadlineRow, interleaved, type Row, timeRow } from "./row.ts";

const SAMPLES = 3;
const PATIENCE_MS = 1500;
/** These take about as long whatever the size. */
const FLAT = /^(send|pause|cleanup|usage|allow)\b/;
const FLAT_LIMIT = 1.5;
const SMALL = { live: 4, queued: 5, finished: 10, changedFiles: 2 };
const LARGE = { live: 40, queued: 400, finished: 20_000, changedFiles: 2000 };

/** `ID` stands for a live run, another in each sample, and `NEW` for a ticket that has none. In the order run. */
const COMMANDS = [
  "status",
  "status --json",
  "status ID",
  "status --since 12h",
  "inbox",
  "diff ID",
  "logs ID",
  "usage",
  "journal",
  "doctor",
  "run --dry-run",
  "run",
  "send ID hello",
  "pause ID",
  "allow example.com",
  "reap --dry-run",
  "cleanup ID",
  "rescue list",
  "setup NEW",
  "new task --repo acme/shop",
];

const timeCrew = (bench: Bench, ...args: string[]) => bench.time([process.execPath, CREW_BIN, ...args]);

export function startUpRows(): Promise<Row[]> {
  return withBench({}, async (bench) => {
    await bench.startRuns(8);
    const bare = writeFile(`${bench.machine.root}/empty.cjs`, "");
    const [node, help, status] = await interleaved(31, [
      () => bench.time([process.execPath, bare]),
      () => timeCrew(bench, "--help"),
      () => timeCrew(bench, "status"),
    ]);
    return [
      timeRow("`crew --help`", help, node, "bare Node", 2),
      timeRow("`crew status`, 8 runs", status, node, "bare Node", 4),
    ];
  });
}

function timeCommands({ live, queued, finished, changedFiles }: typeof SMALL): Promise<number[]> {
  return withBench({}, async (bench) => {
    const runs = (await bench.startRuns(live)).slice(0, SAMPLES);
    const waiting = bench.addTickets(queued);
    bench.addHistory(finished, runs[0]);
    for (const ticket of runs) {
      for (let index = 0; index < changedFiles; index++)
        writeFile(`${bench.worktree(ticket)}/new/${index}`, `${ticket} ${index}\n`);
      await bench.commitAsAgent(ticket);
    }
    await timeCrew(bench, "run");

    const times: number[] = [];
    for (const command of COMMANDS) {
      const [ids, fresh] = [[...runs], [...waiting]];
      const words = () => command.replace("ID", ids.pop()).replace("NEW", fresh.pop()).split(" ");
      times.push(...(await interleaved(SAMPLES, [() => timeCrew(bench, ...words())])));
    }
    return times;
  });
}

export async function commandRows(): Promise<Row[]> {
  const [small, large] = [await timeCommands(SMALL), await timeCommands(LARGE)];
  return COMMANDS.map((command, index) => {
    const times = [`\`crew ${command}\`, large`, large[index], small[index], "small"] as const;
    return FLAT.test(command) ? timeRow(...times, FLAT_LIMIT) : deadlineRow(...times, PATIENCE_MS);
  });
}
