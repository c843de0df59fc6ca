import type { ResolvedConfig } from "../domain/config.ts";
import { because, type Reason } from "../domain/reason.ts";
import { agentLabels, type Ticket } from "../domain/ticket.ts";
import type { Candidate, SourceObservation } from "../domain/world.ts";
import { repositoryInReplies, withChosenAgent } from "./releases.ts";
import { matchRepository } from "./repository.ts";
import { askedBy } from "./ticket-lines.ts";

export interface Refusal {
  reason: Reason;
  held: boolean;
  /** What must be observed before there is an answer. */
  needs?: { agents?: string[]; hosts?: string[] };
}

/** Only a person can end this wait. */
export function hold(...reason: Parameters<typeof because>): Refusal {
  return { reason: because(...reason), held: true };
}

const NO_PRIORITY_RANK = 5;
const MAX_DESCRIPTION = 1_000_000;
const OR_REPLY = "A reply on the ticket with the repository's name will also do.";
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

function verdictOn(ticket: Ticket, config: ResolvedConfig, evenIfNotReady: boolean): Candidate["verdict"] {
  if (ticket.problem !== undefined) return hold("bad-ticket", ticket.problem);
  if (ticket.description.length > MAX_DESCRIPTION) return hold("bad-ticket", TOO_LONG);
  const notReady = evenIfNotReady ? undefined : whyNotReady(ticket);
  if (notReady !== undefined) return { reason: because("not-ready", notReady), held: false };
  const { problem } = askedBy(ticket);
  if (problem !== undefined) return hold("bad-ticket", problem);
  const known = config.workspace.knownRepositories;
  const match = matchRepository(ticket, known);
  if (!("held" in match)) return match;
  const repository = repositoryInReplies(ticket, known);
  return repository ? { repository } : hold("no-repository", `${match.held} ${OR_REPLY}`);
}

/** For a ticket that a person has named. */
export function asCandidate(ticket: Ticket, config: ResolvedConfig): Candidate {
  return { ticket: withChosenAgent(ticket), verdict: verdictOn(ticket, config, true) };
}

/** Sorts one answer of the source. It costs as much as the answer is long, so it is done once, not in every plan. */
export function triage(
  tickets: readonly Ticket[],
  config: ResolvedConfig,
): Pick<SourceObservation, "candidates" | "inProgress"> {
  const listed = tickets.filter((ticket) => ticket.onBoard);
  const isLabelled = (ticket: Ticket): boolean => agentLabels(ticket).length > 0;
  // The labels and status of a ticket that cannot be read are unknown, and it must not go unmentioned.
  const isUnreadable = (ticket: Ticket): boolean => ticket.problem !== undefined && ticket.status === "other";
  return {
    candidates: listed
      .filter((ticket) => (ticket.status === "todo" && isLabelled(ticket)) || isUnreadable(ticket))
      .sort(byUrgency)
      .map((ticket) => ({ ticket: withChosenAgent(ticket), verdict: verdictOn(ticket, config, false) })),
    inProgress: listed.filter(
      (ticket) => ticket.status === "inProgress" && isLabelled(ticket) && !ticket.hasChildren && !ticket.idle,
    ),
  };
}
