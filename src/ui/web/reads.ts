import { CrewError } from "../../domain/errors.ts";
import type { RankedEntry } from "../../domain/journal-filter.ts";
import type { Run } from "../../domain/run.ts";
import type { Crew } from "../../engine/crew.ts";
import { keptDenials } from "../../engine/denied.ts";
import { findFinishedRun, findRun, noSuchRun } from "../../engine/steer.ts";
import { usageBy } from "../../app/usage.ts";
import { viewRun } from "../../app/view.ts";
import { resume } from "../../plan/intents.ts";
import { parseFilter, parseWholeNumber } from "../../store/journal/parse-filter.ts";
import { queryEntries } from "../../store/journal/query.ts";
import { parseTime } from "../../text/time.ts";
import { plainReason } from "./cards.ts";
import type { LiveBoard } from "./live.ts";
import type { RunDetail, TicketChoices, UsageReport } from "./protocol.ts";

const MAX_ENTRIES = 5000;

/** The active run, or else the ticket's last finished one. */
export function anyRun(crew: Crew, identifier: string): Run {
  const run = findRun(crew, identifier) ?? findFinishedRun(crew, identifier);
  if (run === undefined) throw noSuchRun(crew, identifier);
  return run;
}

export function runDetail({ crew, view }: LiveBoard, identifier: string): RunDetail {
  const run = anyRun(crew, identifier);
  const finished = run.state === "done";
  const shown = view.runs.find((each) => each.run === run.name) ?? viewRun(run);
  return {
    ...shown,
    reason: plainReason(shown),
    deniedHosts: finished ? keptDenials(crew, run) : shown.deniedHosts,
    finished,
    canResume: !finished && run.cleanup !== "requested" && resume(run, Date.now()) !== undefined,
    usage: { role: usageBy([run], "role"), model: usageBy([run], "model") },
  };
}

export function usageReport({ crew, history }: LiveBoard, sinceDay: string | undefined): UsageReport {
  const { runs } = crew.runs.list();
  history.follow(runs);
  const all = [...history.all(), ...runs];
  return {
    day: usageBy(all, "day", sinceDay),
    model: usageBy(all, "model", sinceDay),
    ticket: usageBy(all, "ticket", sinceDay),
    role: usageBy(all, "role", sinceDay),
  };
}

/** Newest first, and without their payloads, which hold whole prompts. */
export async function journalEntries(crew: Crew, query: Record<string, string>): Promise<RankedEntry[]> {
  const lines = parseWholeNumber("lines", query.lines ?? "50");
  if (lines > MAX_ENTRIES) {
    const remedy = "Narrow the filters, or use `crew journal --lines all`.";
    throw new CrewError(`The board shows up to ${MAX_ENTRIES} entries`, { kind: "input", remedy });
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
