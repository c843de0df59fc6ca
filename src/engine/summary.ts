import { costOf, holdsSlot, type Run, type RunState, tokensUsed } from "../model/run.ts";
import { namesFinishedSince } from "../store/history.ts";
import type { Crew } from "./crew.ts";
import { type InboxItem, inboxOf, otherProblems } from "./inbox.ts";
import { type CrewView, currentView, type RunView, viewRun } from "./view.ts";

export type SummaryRun = Pick<
  RunView,
  "ticket" | "title" | "url" | "state" | "reason" | "since" | "branch" | "pullRequest" | "round" | "tokens" | "costUsd"
> & { merged: boolean };

/** What has happened since a time, and where that leaves things. */
export interface Summary extends Pick<CrewView, "launchesHeld" | "watching" | "problems"> {
  since: string;
  /** Handed over or merged in that time. */
  shipped: SummaryRun[];
  /** However long it has waited. A review of what is in `shipped` is not listed again. */
  needsYou: InboxItem[];
  /** Ended in that time with nothing shipped, or waiting to be tried again. */
  stopped: SummaryRun[];
  underWay: SummaryRun[];
  queued: number;
  /** All that the runs which moved in that time have spent, since usage is not kept by the hour. */
  spent: { runs: number; tokens: number; costUsd: number | undefined };
}

const UNDER_WAY: readonly RunState[] = ["preparing", "working", "verifying"];

function isMerged(run: Run): boolean {
  return run.targetStatus === "done";
}

function hasShipped(run: Run, since: number): boolean {
  const { delivered, rounds } = run.checking;
  if (delivered === undefined) return false;
  if ((run.state === "in-review" || isMerged(run)) && run.since >= since) return true;
  return rounds.some(({ commit, at }) => commit === delivered && at >= since);
}

function summaryRun(run: Run, view: RunView = viewRun(run)): SummaryRun {
  const { ticket, title, url, state, reason, since, branch, pullRequest, round, tokens, costUsd } = view;
  const merged = isMerged(run);
  return { ticket, title, url, state, reason, since, branch, pullRequest, round, tokens, costUsd, merged };
}

export async function summarise(crew: Crew, since: number): Promise<Summary> {
  const view = await currentView(crew);
  const current = new Map(view.runs.map((run) => [run.run, run]));
  const active = crew.runs.list().runs;
  const finished = namesFinishedSince(crew.stateDir, since).flatMap((name) => crew.runs.finished(name));
  const all = [
    ...finished.map((run) => ({ run, shown: summaryRun(run) })),
    ...active.map((run) => ({ run, shown: summaryRun(run, current.get(run.name)) })),
  ].sort((one, other) => one.run.since - other.run.since);
  const where = (test: (run: Run, state: RunState) => boolean): SummaryRun[] =>
    all.filter(({ run, shown }) => test(run, shown.state)).map(({ shown }) => shown);

  const shipped = where((run) => hasShipped(run, since));
  const shippedTickets = new Set(shipped.map(({ ticket }) => ticket));
  const moved = all.filter(({ run }) => run.since >= since || holdsSlot(run));
  const usage = moved.flatMap(({ run }) => run.usage);
  return {
    since: new Date(since).toISOString(),
    shipped,
    needsYou: inboxOf(view).filter(({ kind, ticket }) => kind !== "review" || !shippedTickets.has(ticket)),
    stopped: where(
      (run, state) => state === "waiting" || (state === "done" && run.since >= since && !hasShipped(run, since)),
    ),
    underWay: where((_, state) => UNDER_WAY.includes(state)),
    queued: view.queue.filter(({ held }) => !held).length,
    spent: { runs: moved.length, tokens: tokensUsed(usage), costUsd: costOf(usage) },
    launchesHeld: view.launchesHeld,
    watching: view.watching,
    problems: otherProblems(view),
  };
}
