import type { CiState } from "../../../domain/checkout.ts";
import type { FailingCheck, PullRequest } from "../../../domain/forge.ts";
import { inert, oneLine } from "../../../os/text.ts";
import { clip } from "./body.ts";
import type { Context, Suite } from "./shapes.ts";

const MAX_SUMMARY = 4000;

/** By conclusion, or by a commit status's state. Any other, such as `STALE`, is unknown. */
const MEANINGS: Record<string, CiState> = {
  SUCCESS: "green",
  NEUTRAL: "none",
  SKIPPED: "none",
  FAILURE: "red",
  ERROR: "red",
  TIMED_OUT: "red",
  STARTUP_FAILURE: "red",
  // How Actions ends a job that passes its `timeout-minutes`.
  CANCELLED: "red",
  PENDING: "pending",
  EXPECTED: "pending",
  // It waits for a person rather than for a fix.
  ACTION_REQUIRED: "pending",
};
const WORST_FIRST: readonly CiState[] = ["red", "unknown", "pending", "green"];

interface Attempt {
  key: string;
  order: number;
  outcome: string;
  check: FailingCheck;
}

function summarise(...parts: (string | null)[]): string {
  return clip(inert(parts.filter(Boolean).join("\n")), MAX_SUMMARY);
}

function attemptOf(context: Context): Attempt {
  if (context.__typename === "StatusContext") {
    const { context: name, targetUrl, description } = context;
    return {
      key: JSON.stringify([name]),
      order: Date.parse(context.createdAt),
      outcome: context.state,
      check: { name: oneLine(name), url: targetUrl || undefined, logId: undefined, summary: summarise(description) },
    };
  }
  const { app, workflowRun, status } = context.checkSuite;
  const id = String(context.databaseId);
  const busySince = status === "COMPLETED" ? undefined : Date.parse(context.completedAt ?? "") || 0;
  return {
    // Two workflows may each have a job of this name, and one's success must not hide the other's failure.
    key: JSON.stringify([context.name, app?.slug, workflowRun?.workflow.name, workflowRun?.event]),
    // A queued attempt has no start time yet, but ids only grow.
    order: context.databaseId,
    outcome: context.conclusion ?? "PENDING",
    check: {
      name: oneLine(context.name),
      url: context.detailsUrl || undefined,
      logId: app?.slug === "github-actions" ? id : undefined,
      summary: summarise(context.title, context.summary),
      cancelled: context.conclusion === "CANCELLED",
      // Another app's checks can be asked for again only by that app.
      rerun: workflowRun ? { group: String(workflowRun.databaseId), try: id, busySince } : undefined,
    },
  };
}

/** A workflow that is queued, awaits approval or could not start has jobs that the list of checks does not show. */
function hiddenStates(suites: readonly Suite[]): CiState[] {
  const runs = suites.flatMap(({ workflowRun, ...suite }) => (workflowRun ? { ...suite, ...workflowRun } : []));
  runs.sort((a, b) => a.databaseId - b.databaseId);
  const latest = new Map(runs.map((run) => [`${run.event} ${run.workflow.name}`, run]));
  return [...latest.values()].map(({ conclusion }) => {
    const meaning = MEANINGS[conclusion ?? "PENDING"] ?? "unknown";
    // A workflow that failed where no job did gives the agent nothing to go on.
    return meaning === "red" ? "unknown" : meaning === "green" ? "none" : meaning;
  });
}

/** A null context is one that the token may not read. */
export function readChecks(
  contexts: readonly (Context | null)[],
  suites: readonly Suite[],
): Pick<PullRequest, "ci" | "failingChecks"> {
  const attempts = contexts.flatMap((context) => (context ? attemptOf(context) : [])).sort((a, b) => a.order - b.order);
  const latest = [...new Map(attempts.map((attempt) => [attempt.key, attempt])).values()];
  const states = new Set([...latest.map(({ outcome }) => MEANINGS[outcome] ?? "unknown"), ...hiddenStates(suites)]);
  if (contexts.includes(null)) states.add("unknown");
  const red = latest.filter(({ outcome }) => MEANINGS[outcome] === "red").map(({ check }) => check);
  // When one job of a matrix fails, Actions cancels the others, which have nothing to add.
  const failed = new Set(red.flatMap(({ cancelled, rerun }) => (cancelled ? [] : (rerun?.group ?? []))));
  return {
    ci: WORST_FIRST.find((state) => states.has(state)) ?? "none",
    failingChecks: red.filter(({ cancelled, rerun }) => !(cancelled && rerun && failed.has(rerun.group))),
  };
}
