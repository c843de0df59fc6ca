import { hasStarted, type Run, type RunPatch, type Standing } from "../domain/run.ts";
import { agentLabels, type TargetStatus, type Ticket } from "../domain/ticket.ts";
import { paused } from "./transitions.ts";

export function standingOf(ticket: Ticket, at: number): Standing {
  return { backlog: ticket.status === "backlog", labelled: agentLabels(ticket).length > 0, at };
}

/** Pauses a run whose ticket has been withdrawn since it was last seen, and resumes it once the ticket is back. */
export function heedTicket(run: Run, ticket: Ticket, readAt: number, now: number): RunPatch | undefined {
  // The status and labels of a ticket that cannot be read are unknown.
  if (ticket.problem !== undefined || readAt < (run.standing?.at ?? 0)) return undefined;
  const seen = standingOf(ticket, readAt);
  const before = run.standing ?? { ...seen, backlog: false };
  if (run.standing && seen.backlog === before.backlog && seen.labelled === before.labelled) return undefined;
  const standing = { ...before, ...seen };
  const shelved = seen.backlog && !before.backlog;
  const unlabelled = before.labelled && !seen.labelled;
  if (shelved || unlabelled) {
    if (run.state === "paused" || (run.state === "failed" && !hasStarted(run))) return { standing };
    const why = shelved ? `its ticket was moved to ${ticket.statusName}` : "its ticket's agent label was removed";
    return { standing, ...paused(run, why), code: "ticket-withdrawn" };
  }
  // Back in the todo status, a ticket that was started gets a new attempt.
  const isBack = run.code === "ticket-withdrawn" && !seen.backlog && !(ticket.status === "todo" && hasStarted(run));
  return isBack ? { standing, state: "waiting", reason: "its ticket is back", retryAt: now } : { standing };
}

/** Whether the ticket is where crew left it or found it, so that moving it takes back nobody's decision. */
export function mayMove(run: Run, ticket: Ticket, to: TargetStatus): boolean {
  const { startedIn } = run.standing ?? {};
  const whereItBegan = startedIn === undefined ? ticket.status === "todo" : ticket.statusName === startedIn;
  if (ticket.status === to || ticket.status === "terminal") return false;
  if (run.reported.status === undefined && whereItBegan) return true;
  // A forge's integration moves a ticket with a draft pull request back to in progress.
  return to !== "inProgress" && (ticket.status === "inProgress" || ticket.status === "inReview");
}

/** Whether a person has moved the ticket back to todo since crew moved it on. */
export function isMovedBack({ reported }: Run, ticket: Ticket | undefined, readAt: number): boolean {
  return ticket?.status === "todo" && reported.movedAt !== undefined && reported.movedAt < readAt;
}
