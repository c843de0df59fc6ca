import type { Action, Policy } from "../domain/action.ts";
import { hasStarted, needsPerson, type Run } from "../domain/run.ts";
import type { World } from "../domain/world.ts";
import { renderComment } from "../text/comment.ts";
import { change } from "./transitions.ts";

const LAST_COMMENT_PATIENCE_MS = 24 * 60 * 60_000;

export function isSettled(run: Run): boolean {
  return run.reported.status !== undefined || run.state === "done";
}

function owesComment(run: Run, { machine }: Policy): boolean {
  if (run.claim === undefined || (run.state === "preparing" && !hasStarted(run))) return false;
  return run.reported.comment !== renderComment(run, machine) || (run.reported.settled ?? false) !== isSettled(run);
}

function tellTracker(run: Run, world: World, policy: Policy): Action[] {
  const ticket = world.board?.tickets.get(run.ticket.id);
  if (ticket === undefined) return [];
  const { identifier, title, url } = ticket;
  if (identifier !== run.ticket.identifier || title !== run.ticket.title || url !== run.ticket.url) {
    return change({ ticket: { id: ticket.id, identifier, title, url } });
  }
  if (run.pullRequest && run.reported.link !== run.pullRequest.url)
    return [{ type: "link" }, ...moveAndComment(run, policy)];
  return moveAndComment(run, policy);
}

function moveAndComment(run: Run, policy: Policy): Action[] {
  const status = run.targetStatus;
  if (status === undefined || status === run.reported.status || run.state === "done") {
    return owesComment(run, policy) ? [{ type: "comment" }] : [];
  }
  return [{ type: "move", status }, { type: "comment" }];
}

function tellPerson(run: Run): Action[] {
  const hasTerminal = run.launch !== undefined && run.worktree !== undefined && run.state !== "preparing";
  const actions: Action[] = hasTerminal && run.reported.label !== run.state ? [{ type: "label" }] : [];
  // Of the endless retries of a start, only the first is news.
  const isNews = run.reported.notified !== run.since && (hasStarted(run) || run.retries <= 1);
  return needsPerson(run) && isNews ? [...actions, { type: "notify" }] : actions;
}

/** Brings the ticket, the terminal's label and the person up to date with the run. */
export function reflect(run: Run, world: World, policy: Policy): Action[] {
  if (run.state !== "done") return [...tellPerson(run), ...tellTracker(run, world, policy)];
  const ticketGone = world.board?.followed.has(run.ticket.id) && !world.board.tickets.has(run.ticket.id);
  const givenUp = ticketGone || world.now - run.since > LAST_COMMENT_PATIENCE_MS;
  return givenUp || !owesComment(run, policy) ? [{ type: "archive" }] : tellTracker(run, world, policy);
}
