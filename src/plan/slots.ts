import type { ResolvedConfig } from "../domain/config.ts";
import { because, type Reason } from "../domain/reason.ts";
import { holdsSlot, isIn, type Run } from "../domain/run.ts";
import type { World } from "../domain/world.ts";
import { capacityOf, type Loads } from "./placement.ts";

export const ON_HOLD = because("on-hold", "launches are on hold", "release-launches");
const MAX_NAMED = 5;

/** The slots of one plan, given out in the order asked. */
export interface Slots {
  /** How many of this crew's runs may hold one: the cap, less the tickets that others have in progress. */
  limit: number;
  loads: Loads;
  /** Why there is none for one more run. */
  whyNone(): Reason | undefined;
  take(host: string): void;
}

/** The identifiers of the tickets that take a slot without a run here. */
function heldElsewhere({ source, runs }: World): string[] {
  // A ticket that was followed and has no run any more is one whose run has just ended.
  const ours = new Set([...runs.map((run) => run.ticket.id), ...(source?.followed ?? [])]);
  return (source?.inProgress ?? []).flatMap(({ id, identifier }) => (ours.has(id) ? [] : identifier));
}

function whyFull(world: World, cap: number, elsewhere: readonly string[]): Reason {
  const named = elsewhere.slice(0, MAX_NAMED).join(", ");
  const others = named && `, ${elsewhere.length} by tickets in progress with no run here (such as ${named})`;
  const message = `waiting for a slot: all ${cap} are taken${others}`;
  if (elsewhere.length >= cap) return because("crowded-out", message);
  // Its agent may well be at work, so only a person can say that the slot is free.
  const unknown = world.runs.find((run) => holdsSlot(run) && world.hosts.get(run.host) === false);
  if (unknown === undefined) return because("no-slot", message);
  const ticket = unknown.ticket.identifier;
  return because("no-slot", `${message}, one by ${ticket} on ${unknown.host}, which does not answer`, {
    action: "pause",
    ticket,
  });
}

export function countSlots(world: World, { orchestrator }: ResolvedConfig): Slots {
  const elsewhere = orchestrator.countOthers ? heldElsewhere(world) : [];
  const limit = orchestrator.maximumInProgress - elsewhere.length;
  const full = whyFull(world, orchestrator.maximumInProgress, elsewhere);
  const loads = new Map<string, number>();
  let held = 0;
  const take = (host: string): void => {
    held += 1;
    loads.set(host, (loads.get(host) ?? 0) + 1);
  };
  for (const run of world.runs) if (holdsSlot(run)) take(run.host);
  return { limit, loads, take, whyNone: () => (world.launchesHeld ? ON_HOLD : held < limit ? undefined : full) };
}

/** Whether a rule might ask for a slot for the run as it is. */
export function mayWantSlot(run: Run): boolean {
  return !holdsSlot(run) && !isIn(run, "paused", "cleaning-up", "done");
}

/** For the count that is made again under a lock, since another crew process may have seen the same free slot. */
export function isSlotFree(
  others: readonly Run[],
  host: string,
  limit: number | undefined,
  config: ResolvedConfig,
): boolean {
  const holders = others.filter(holdsSlot);
  const there = holders.filter((run) => run.host === host);
  return holders.length < (limit ?? Number.POSITIVE_INFINITY) && there.length < capacityOf(host, config);
}
