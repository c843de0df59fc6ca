import type { ResolvedConfig } from "../domain/config.ts";
import { agentLabels, type Ticket } from "../domain/ticket.ts";
import type { BoardObservation } from "../domain/world.ts";
import { matchRepository } from "./repository.ts";

export interface Refusal {
  reason: string;
  held: boolean;
  /** What must be observed before there is an answer. */
  needs?: { models?: string[]; hosts?: string[] };
}

/** A ticket in the todo status, with what its own text and relations say about starting it. */
export interface Candidate {
  ticket: Ticket;
  verdict: { repository: string } | Refusal;
}

const NO_PRIORITY_RANK = 5;
const MAX_DESCRIPTION = 1_000_000;
const TOO_LONG = "The description is over 1,000,000 characters. Put the details in a file in the repository.";

function byUrgency(first: Ticket, second: Ticket): number {
  return (
    (first.priority || NO_PRIORITY_RANK) - (second.priority || NO_PRIORITY_RANK) ||
    first.createdAt - second.createdAt ||
    first.identifier.localeCompare(second.identifier, "en", { numeric: true })
  );
}

export function whyNotReady(ticket: Ticket): string | undefined {
  if (ticket.hasChildren) return "has sub-issues, which are worked instead";
  const blockers = ticket.blockers.filter(({ terminal }) => !terminal);
  if (blockers.length === 0) return undefined;
  return `blocked by ${blockers.map(({ identifier, statusName }) => `${identifier} (${statusName})`).join(", ")}`;
}

export function judge(ticket: Ticket, config: ResolvedConfig, { evenIfNotReady = false } = {}): Candidate {
  if (ticket.problem !== undefined) return { ticket, verdict: { reason: ticket.problem, held: true } };
  if (ticket.description.length > MAX_DESCRIPTION) return { ticket, verdict: { reason: TOO_LONG, held: true } };
  const notReady = evenIfNotReady ? undefined : whyNotReady(ticket);
  if (notReady !== undefined) return { ticket, verdict: { reason: notReady, held: false } };
  const match = matchRepository(ticket, config.workspace.knownRepositories);
  return { ticket, verdict: "held" in match ? { reason: match.held, held: true } : match };
}

export interface Triage {
  /** Most urgent first, then oldest. */
  candidates: Candidate[];
  /** The ids of agent-labelled tickets in progress, whoever is working them, but for those whose run holds no slot. */
  inProgress: string[];
}

// A watch loop plans many times on one answer from the tracker.
const triaged = new WeakMap<BoardObservation, Triage>();

export function triage(board: BoardObservation, config: ResolvedConfig): Triage {
  const known = triaged.get(board);
  if (known) return known;
  const onBoard = [...board.tickets.values()].filter((ticket) => ticket.onBoard);
  const isLabelled = (ticket: Ticket): boolean => agentLabels(ticket).length > 0;
  // The labels and status of a ticket that cannot be read are unknown, and it must not go unmentioned.
  const isUnreadable = (ticket: Ticket): boolean => ticket.problem !== undefined && ticket.status === "other";
  const result = {
    candidates: onBoard
      .filter((ticket) => (ticket.status === "todo" && isLabelled(ticket)) || isUnreadable(ticket))
      .sort(byUrgency)
      .map((ticket) => judge(ticket, config)),
    inProgress: onBoard
      .filter((ticket) => ticket.status === "inProgress" && isLabelled(ticket) && !ticket.hasChildren && !ticket.idle)
      .map(({ id }) => id),
  };
  triaged.set(board, result);
  return result;
}
