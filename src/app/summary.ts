import { holdsSlot, isMerged, type Run } from "../domain/run.ts";
import type { RunState } from "../domain/state.ts";
import { costOf, tokensUsed } from "../domain/usage.ts";
import type { Crew } from "../engine/crew.ts";
import { namesFinishedSince } from "../store/history.ts";
import { type InboxItem, inboxOf, otherProblems } from "./inbox.ts";
import { pick, type RunView, UNDER_WAY, viewRun } from "./run-view.ts";
import { type CrewView, currentView } from "./view.ts";

const FIELDS = [
  ...(["ticket", "title", "url", "state", "outcome", "caveats", "reason", "since"] as const),
  ...(["branch", "pullRequest", "round", "tokens", "costUsd"] as const),
];
export type SummaryRun = Pick<RunView, (typeof FIELDS)[number]> & { merged: boolean };

/** What has happened since a time, and where that leaves things. */
export interface Summary extends Pick<CrewView, "launchesHeld" | "watching" | "problems"> {
  since: string;
  /** Merged in that time. */
  shipped: SummaryRun[];
  /** Handed over in that time, and waiting for a review. */
  readyForReview: SummaryRun[];
  /** However long it has waited. A review of what is in `readyForReview` is not listed again. */
  needsYou: InboxItem[];
  /** Ended in that time with nothing shipped, or waiting to be tried again. */
  stopped: SummaryRun[];
  underWay: SummaryRun[];
  queued: number;
  /** All that the runs which moved in that time have spent, since usage is not kept by the hour. */
  spent: { runs: number; tokens: number; costUsd: number | undefined };
}

function summaryRun(run: Run, view: RunView = viewRun(run)): SummaryRun {
  return { ...pick(view, FIELDS), merged: isMerged(run) };
}

export async function summarise(crew: Crew, since: number): Promise<Summary> {
  const view = await currentView(crew);
  const current = new Map(view.runs.map((run) => [run.run, run]));
  const active = crew.runs.list().runs;
  const finished = namesFinishedSince(crew.stateDir, since).flatMap((name) => crew.runs.finished(name));
  const all = [
    ...finished.map((run) => ({ run, shown: summaryRun(run) })),
    ...active.map((run) => ({ run, shown: summaryRun(run, current.get(run.name)) })),
  ].sort((one, other) => one.run.state.since - other.run.state.since);
  const where = (test: (run: Run, state: RunState) => boolean): SummaryRun[] =>
    all.filter(({ run, shown }) => test(run, shown.state)).map(({ shown }) => shown);

  const readyForReview = where((run, state) => state === "in-review" && !isMerged(run) && run.state.since >= since);
  const ready = new Set(readyForReview.map(({ ticket }) => ticket));
  const moved = all.filter(({ run }) => run.state.since >= since || holdsSlot(run));
  const usage = moved.flatMap(({ run }) => run.usage);
  return {
    since: new Date(since).toISOString(),
    shipped: where((run) => isMerged(run) && run.state.since >= since),
    readyForReview,
    needsYou: inboxOf(view).filter(({ kind, ticket }) => kind !== "review" || !ready.has(ticket)),
    stopped: where(
      (run, state) => state === "waiting" || (state === "done" && run.state.since >= since && !isMerged(run)),
    ),
    underWay: where((_, state) => UNDER_WAY.includes(state)),
    queued: view.queue.filter(({ held }) => !held).length,
    spent: { runs: moved.length, tokens: tokensUsed(usage), costUsd: costOf(usage) },
    launchesHeld: view.launchesHeld,
    watching: view.watching,
    problems: otherProblems(view),
  };
}
