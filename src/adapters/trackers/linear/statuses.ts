import type { CrewError } from "../../../domain/errors.ts";
import { badInput } from "../../../domain/errors.ts";
import type { TargetStatus, TicketStatus } from "../../../domain/ticket.ts";
import type { LinearConfig } from "./options.ts";
import type { StateNode } from "./shapes.ts";

type Statuses = LinearConfig["statuses"];

export interface Team {
  id: string;
  key: string;
  states: StateNode[];
}

const TERMINAL_TYPES = ["completed", "canceled", "duplicate"];
const UNSTARTED_TYPES = ["backlog", "triage", "unstarted"];

function sameName(one: string, other: string): boolean {
  return one.trim().toLowerCase() === other.trim().toLowerCase();
}

export function findState(team: Team, name: string): StateNode | undefined {
  return team.states.find((state) => sameName(state.name, name));
}

export function statusOf({ name, type }: Omit<StateNode, "id">, statuses: Statuses): TicketStatus {
  const named = (["todo", "inProgress"] as const).find((status) => sameName(statuses[status], name));
  if (named) return named;
  const listed = statuses.terminal?.some((each) => sameName(each, name)) ?? TERMINAL_TYPES.includes(type);
  if (listed || sameName(statuses.done, name)) return "terminal";
  if (sameName(statuses.inReview, name)) return "inReview";
  return UNSTARTED_TYPES.includes(type) ? "backlog" : "other";
}

export function missingStatus(teams: Team[], status: TargetStatus, statuses: Statuses): CrewError {
  const names = new Set(teams.flatMap((team) => team.states.map((state) => state.name)));
  const keys = teams.map((team) => team.key).join(", ");
  return badInput(
    `There is no status "${statuses[status]}" in team ${keys}`,
    `Add it in Linear, or set linear.statuses.${status} to one of: ${[...names].join(", ")}.`,
  );
}

/** Why crew cannot work this team's tickets. A team may do without the in-review status. */
export function teamProblem(team: Team, statuses: Statuses): CrewError | undefined {
  const status = (["todo", "inProgress", "done"] as const).find((each) => !findState(team, statuses[each]));
  return status && missingStatus([team], status, statuses);
}
