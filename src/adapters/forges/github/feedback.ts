import type { FailingCheck, ReviewComment } from "../../../domain/forge.ts";
import { inert, oneLine } from "../../../os/text.ts";
import { clip } from "./body.ts";
import type { Context, Remark, Thread } from "./shapes.ts";

const TRUSTED = new Set(["OWNER", "MEMBER", "COLLABORATOR"]);
/** Not `ACTION_REQUIRED`, which waits for a person rather than for a fix. */
const FAILED = new Set(["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"]);
const MAX_SUMMARY = 4000;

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
  const { app, workflowRun } = context.checkSuite;
  return {
    // Two workflows may each have a job of this name, and one's success must not hide the other's failure.
    key: JSON.stringify([context.name, app?.slug, workflowRun?.workflow.name, workflowRun?.event]),
    // A queued attempt has no start time yet, but ids only grow.
    order: context.databaseId,
    outcome: context.conclusion ?? "",
    check: {
      name: oneLine(context.name),
      url: context.detailsUrl || undefined,
      logId: app?.slug === "github-actions" ? String(context.databaseId) : undefined,
      summary: summarise(context.title, context.summary),
    },
  };
}

export function failingChecks(contexts: readonly Context[]): FailingCheck[] {
  const attempts = contexts.map(attemptOf).sort((a, b) => a.order - b.order);
  const latest = new Map(attempts.map((attempt) => [attempt.key, attempt]));
  return [...latest.values()].filter(({ outcome }) => FAILED.has(outcome)).map(({ check }) => check);
}

/** The one way by which a person's words leave the adapter. */
export function trustedComments(remarks: readonly Remark[], thread?: Thread): ReviewComment[] {
  return remarks.flatMap(({ id, author, authorAssociation, state, isMinimized, body }) => {
    if (author === null || author.__typename === "Bot" || !TRUSTED.has(authorAssociation)) return [];
    const text = inert(body).trim();
    if (state === "PENDING" || isMinimized || text === "") return [];
    return { id, author: author.login, path: thread?.path, line: thread?.line ?? undefined, text };
  });
}

/** A request for changes stands until its author approves or a later review of theirs is dismissed. Oldest first. */
export function standingRequests(reviews: readonly Remark[]): Remark[] {
  const settledAt = new Map<string | undefined, number>();
  for (const [at, { state, author }] of reviews.entries()) {
    if (state !== "CHANGES_REQUESTED") settledAt.set(author?.login, at);
  }
  return reviews.filter(({ author }, at) => at > (settledAt.get(author?.login) ?? -1));
}
