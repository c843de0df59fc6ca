import { type Cleaned, cleanUpDamaged, cleanUpFinished } from "../../../app/cleanup.ts";
import type { Crew } from "../../../app/crew.ts";
import { anyRun, findRun } from "../../../app/runs.ts";
import { badInput } from "../../../domain/errors.ts";
import { checkoutOf, runName } from "../../../domain/run.ts";
import { size } from "../../../text/kept-files.ts";
import { print, printLogLine, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import { type Cell, table } from "../../terminal/table.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";
import { bytesFreed, describeFreed } from "./freed.ts";
import { carryOut } from "./steer.ts";

interface Options {
  all?: boolean;
  unmerged?: boolean;
  dryRun?: boolean;
}

async function cleanUpWithoutRecord(crew: Crew, identifier: string, dryRun: boolean): Promise<string> {
  const name = runName(identifier);
  if (!crew.runs.list().damaged.some((run) => run.name === name)) {
    return `${anyRun(crew, identifier).ticket.identifier} is already cleaned up. \`crew status ${identifier}\` shows what was saved.`;
  }
  if (dryRun) return `${identifier} would have its worktrees saved and removed, and its damaged record set aside.`;
  const taken = await withProgress(`Cleaning up ${name}`, () => cleanUpDamaged(crew, name));
  return `${identifier} is cleaned up, and its damaged record is set aside. ${describeFreed(taken, false)}`;
}

async function cleanUpOne(crew: Crew, identifier: string, dryRun: boolean): Promise<number> {
  if (findRun(crew, identifier)) return carryOut(crew, { action: "cleanup", ticket: identifier }, dryRun);
  say(await cleanUpWithoutRecord(crew, identifier, dryRun));
  return 0;
}

function row({ run, finished, why, bytes, leftBecause }: Cleaned, dryRun: boolean): Cell[] {
  const { identifier } = run.ticket;
  if (!finished) return [identifier, { text: "kept", style: "dim" }, "", why];
  if (leftBecause !== undefined) return [identifier, { text: "failed", style: "red" }, "", leftBecause];
  return [
    identifier,
    { text: dryRun ? "would clean up" : "cleaned up", style: "green" },
    size(bytesFreed([{ bytes, removal: checkoutOf(run).removal }])),
    why,
  ];
}

async function cleanUpAll(crew: Crew, options: { dryRun: boolean; unmerged: boolean }): Promise<number> {
  const { runs, problems } = await withProgress("Cleaning up finished runs", () => cleanUpFinished(crew, options));
  for (const problem of problems) printLogLine("warn", problem);
  const damaged = crew.runs
    .list()
    .damaged.map(({ name }) => name.toUpperCase())
    .map((id) => [id, "kept", "", `its record is damaged; \`crew cleanup ${id}\` takes it`]);
  for (const line of table([...runs.map((each) => row(each, options.dryRun)), ...damaged])) print(line);
  const finished = runs.filter((each) => each.finished);
  const taken = finished.flatMap(({ bytes, run, leftBecause }) =>
    leftBecause ? [] : { bytes, removal: checkoutOf(run).removal },
  );
  if (finished.length > 0) say(describeFreed(taken, options.dryRun));
  else say(`No run is finished.${runs.length > 0 ? " `crew cleanup <ID>` ends one whatever its state." : ""}`);
  return taken.length < finished.length ? 1 : 0;
}

export const cleanup: Handler<Options> = ([identifier], { all = false, unmerged = false, dryRun = false }) => {
  if (all === (identifier !== undefined) || (unmerged && !all)) {
    const fault =
      identifier === undefined ? "Say what to clean up" : `${identifier} does not go with --all or --unmerged`;
    throw badInput(fault, "`crew cleanup <ID>` ends one run, and `crew cleanup --all` takes every finished one.");
  }
  return withCrew({ quiet: dryRun }, (crew) =>
    identifier === undefined ? cleanUpAll(crew, { dryRun, unmerged }) : cleanUpOne(crew, identifier, dryRun),
  );
};
