import type { Standing } from "../domain/attempt.ts";
import type { RunPatch } from "../domain/patch.ts";
import { because } from "../domain/reason.ts";
import { isIn, type Run } from "../domain/run.ts";
import { agentLabels, type TargetStatus, type Ticket } from "../domain/ticket.ts";
import { cleanUp, pause, resume } from "./transitions.ts";

export function closed(run: Run, { status, statusName }: Ticket): RunPatch | undefined {
  return status === "terminal" ? cleanUp(run, because("ticket-closed", `the ticket is ${statusName}`)) : undefined;
}

export function standingOf(ticket: Ticket, at: number): Standing {
  return { backlog: ticket.status === "backlog", labelled: agentLabels(ticket).length > 0, at };
}

/** Pauses a run whose ticket has been withdrawn since it was last seen, and resumes it once the ticket is back. */
export function heedTicket(run: Run, ticket: Ticket, readAt: number, now: number): RunPatch | undefined {
  // The status and labels of a ticket that cannot be read are unknown.
  if (ticket.problem !== undefined || readAt < (run.attempt.standing?.at ?? 0)) return undefined;
  const seen = standingOf(ticket, readAt);
  const before = run.attempt.standing ?? { ...seen, backlog: false };
  if (run.attempt.standing && seen.backlog === before.backlog && seen.labelled === before.labelled) return undefined;
  const standing = { ...before, ...seen };
  const shelved = seen.backlog && !before.backlog;
  const unlabelled = before.labelled && !seen.labelled;
  if (shelved || unlabelled) {
    if (isIn(run, "paused") || (isIn(run, "failed") && !run.attempt.started)) return { standing };
    const why = shelved ? `its ticket was moved to ${ticket.statusName}` : "its ticket's agent label was removed";
    return { standing, ...pause(run, "ticket-withdrawn", why) };
  }
  // Back in the todo status, a ticket that was started gets a new attempt.
  const isBack =
    run.state.reason.code === "ticket-withdrawn" && !seen.backlog && !(ticket.status === "todo" && run.attempt.started);
  return isBack ? { standing, ...resume(run, because("resuming", "its ticket is back"), now) } : { standing };
}

/** Whether the ticket is where crew left it or found it, so that moving it takes back nobody's decision. */
export function mayMove(run: Run, ticket: Ticket, to: TargetStatus): boolean {
  const { startedIn } = run.attempt.standing ?? {};
  const whereItBegan = startedIn === undefined ? ticket.status === "todo" : ticket.statusName === startedIn;
  if (ticket.status === to || ticket.status === "terminal") return false;
  if (run.attempt.reported.status === undefined && whereItBegan) return true;
  // A forge's integration moves a ticket with a draft pull request back to in progress.
  return to !== "inProgress" && (ticket.status === "inProgress" || ticket.status === "inReview");
}

/** Whether a person has moved the ticket back to todo since crew moved it on. */
export function isMovedBack({ attempt: { reported } }: Run, ticket: Ticket | undefined, readAt: number): boolean {
  return ticket?.status === "todo" && reported.movedAt !== undefined && reported.movedAt < readAt;
}
