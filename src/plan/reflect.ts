import type { Action } from "../domain/action.ts";
import { shortDigest } from "../domain/digest.ts";
import { checkoutOf, deliveryOf, isIn, isTurnOver, questionOf, type Run, targetStatusOf } from "../domain/run.ts";
import { isAsking, renderComment } from "../text/comment.ts";
import { change } from "./changes.ts";
import { hasNews, owedPost } from "./notices.ts";
import type { Rule, Situation } from "./situation.ts";

const LAST_COMMENT_PATIENCE_MS = 24 * 60 * 60_000;

export function isSettled(run: Run): boolean {
  return run.attempt.reported.status !== undefined || isIn(run, "done");
}

function owesComment({ run, policy }: Situation): boolean {
  const { claim, started, reported } = run.attempt;
  if (claim === undefined || (isIn(run, "preparing") && !started)) return false;
  return reported.comment !== renderComment(run, policy.machine) || (reported.settled ?? false) !== isSettled(run);
}

/** The same words after more work are a new question. */
export function questionKey(run: Run): string {
  return `question-${run.attempt.number}-${shortDigest(`${run.workedMs} ${questionOf(run)}`)}`;
}

function owedPosts(run: Run): Action[] {
  const { answer, reported } = run.attempt;
  // An answer that comes with commits waits for their checks, which may send the agent back to work.
  const hasAnswer = answer?.marked && answer.key !== reported.answer && isTurnOver(run) && !isIn(run, "verifying");
  const hasQuestion = isAsking(run) && reported.question !== questionKey(run);
  return [
    ...(hasAnswer ? [{ type: "post-answer" } as const] : []),
    ...(hasQuestion ? [{ type: "post-question" } as const] : []),
  ];
}

const tellTracker: Rule = (situation) => {
  const { run, world } = situation;
  const ticket = world.source?.tickets.get(run.ticket.id);
  if (ticket === undefined) return [];
  const { identifier, title, url } = ticket;
  if (identifier !== run.ticket.identifier || title !== run.ticket.title || url !== run.ticket.url) {
    return change({ ticket: { id: ticket.id, identifier, title, url } });
  }
  const { reported } = run.attempt;
  const { pullRequest } = deliveryOf(run);
  const link: Action[] = pullRequest && reported.link !== pullRequest.url ? [{ type: "link" }] : [];
  const first = [...link, ...owedPosts(run)];
  const status = targetStatusOf(run);
  if (status !== undefined && status !== reported.status && !isIn(run, "done")) {
    return [...first, { type: "move", status }, { type: "comment" }];
  }
  return owesComment(situation) ? [...first, { type: "comment" }] : first;
};

function tellPerson(run: Run): Action[] {
  const { launch, reported } = run.attempt;
  const hasTerminal = launch !== undefined && checkoutOf(run).worktree !== undefined && !isIn(run, "preparing");
  const actions: Action[] = hasTerminal && reported.label !== run.state.name ? [{ type: "label" }] : [];
  return hasNews(run) ? [...actions, { type: "notify" }] : actions;
}

/** Brings the ticket, the terminal's label and the person up to date with the run. */
export const reflect: Rule = (situation) => {
  const { run, world, alarm } = situation;
  if (!isIn(run, "done")) return [...tellPerson(run), ...tellTracker(situation), ...owedPost(situation)];
  const ticketGone = world.source?.followed.has(run.ticket.id) && !world.source.tickets.has(run.ticket.id);
  const givenUp = ticketGone || alarm.hasCome(run.state.since + LAST_COMMENT_PATIENCE_MS);
  return givenUp || !owesComment(situation) ? [{ type: "archive" }] : tellTracker(situation);
};
