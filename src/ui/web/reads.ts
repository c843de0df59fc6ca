import type { Crew } from "../../app/crew.ts";
import { parseFilter, parseWholeNumber, queryEntries, type RankedEntry } from "../../app/journal.ts";
import { viewRun } from "../../app/run-view.ts";
import { anyRun } from "../../app/runs.ts";
import { allSpending, rowsBy, usageBy } from "../../app/usage.ts";
import { viewFinished } from "../../app/view.ts";
import { badInput } from "../../domain/errors.ts";
import { isIn } from "../../domain/run.ts";
import { parseTime } from "../../text/time.ts";
import { plainReason } from "./cards.ts";
import type { LiveBoard } from "./live.ts";
import type { RunDetail, TicketChoices, UsageReport } from "./protocol.ts";

const MAX_ENTRIES = 5000;

export function runDetail({ crew, view }: LiveBoard, identifier: string): RunDetail {
  const run = anyRun(crew, identifier);
  const finished = isIn(run, "done");
  const shown = finished ? viewFinished(crew, run) : (view?.runs.find((each) => each.run === run.name) ?? viewRun(run));
  const usage = { role: usageBy([run], "role"), model: usageBy([run], "model") };
  return { ...shown, reason: plainReason(shown), finished, usage };
}

export function usageReport({ crew, history }: LiveBoard, sinceDay: string | undefined): UsageReport {
  const { runs } = crew.runs.list();
  history.follow(runs.map(({ name }) => name));
  const all = allSpending(crew.stateDir, [...history.all(), ...runs]);
  return {
    day: rowsBy(all, "day", sinceDay),
    model: rowsBy(all, "model", sinceDay),
    ticket: rowsBy(all, "ticket", sinceDay),
    role: rowsBy(all, "role", sinceDay),
  };
}

/** Newest first, and without their payloads, which hold whole prompts. */
export async function journalEntries(crew: Crew, query: Record<string, string>): Promise<RankedEntry[]> {
  const lines = parseWholeNumber("lines", query.lines ?? "50");
  if (lines > MAX_ENTRIES) {
    throw badInput(
      `The board shows up to ${MAX_ENTRIES} entries`,
      "Narrow the filters, or use `crew journal --lines all`.",
    );
  }
  const entries = await queryEntries(crew.stateDir, parseFilter(query, parseTime), lines);
  return entries.map((entry) => ({ ...entry, payload: undefined }));
}

export function ticketChoices({ config: { workspace, models } }: Crew): TicketChoices {
  return {
    repositories: workspace.knownRepositories,
    models: Object.keys(models.definitions),
    defaultModel: models.default,
  };
}
