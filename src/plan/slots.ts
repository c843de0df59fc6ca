import type { Policy } from "../domain/action.ts";
import { holdsSlot } from "../domain/run.ts";
import type { World } from "../domain/world.ts";
import { triage } from "./candidates.ts";
import type { Loads } from "./placement.ts";

export const ON_HOLD = "launches are on hold; `crew resume` releases them";
const MAX_NAMED = 5;

/** The slots of one plan, given out in the order asked. */
export interface Slots {
  /** How many of this crew's runs may hold one: the cap, less the tickets that others have in progress. */
  limit: number;
  loads: Loads;
  /** Why there is none for one more run. */
  whyNone(): string | undefined;
  take(host: string): void;
}

/** The identifiers of the tickets that take a slot without a run here. */
function heldElsewhere({ board, runs }: World, { config }: Policy): string[] {
  if (board === undefined || !config.orchestrator.countOthers) return [];
  // A ticket that was followed and has no run any more is one whose run has just ended.
  const ours = new Set([...runs.map((run) => run.ticket.id), ...board.followed]);
  return triage(board, config).inProgress.flatMap((id) =>
    ours.has(id) ? [] : (board.tickets.get(id)?.identifier ?? id),
  );
}

export function countSlots(world: World, policy: Policy): Slots {
  const { maximumInProgress } = policy.config.orchestrator;
  const elsewhere = heldElsewhere(world, policy);
  const limit = maximumInProgress - elsewhere.length;
  const loads = new Map<string, number>();
  let held = 0;
  const take = (host: string): void => {
    held += 1;
    loads.set(host, (loads.get(host) ?? 0) + 1);
  };
  const holders = world.runs.filter(holdsSlot);
  for (const run of holders) take(run.host);

  const named = elsewhere.slice(0, MAX_NAMED).join(", ");
  const others = named && `, ${elsewhere.length} by tickets in progress with no run here (such as ${named})`;
  // Its agent may well be at work, so only a person can say that the slot is free.
  const unknown = holders.find((run) => world.hosts.get(run.host) === false);
  const id = unknown?.ticket.identifier;
  const silent = unknown
    ? `; ${unknown.host} does not answer, and \`crew pause ${id}\` frees the slot of ${id} there`
    : "";
  const full = `waiting for a slot: all ${maximumInProgress} are taken${others}${silent}`;
  return {
    limit,
    loads,
    take,
    whyNone: () => {
      if (world.launchesHeld) return ON_HOLD;
      return held < limit ? undefined : full;
    },
  };
}
