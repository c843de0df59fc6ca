import type { Policy } from "../model/action.ts";
import { holdsSlot } from "../model/run.ts";
import type { World } from "../model/world.ts";
import { triage } from "./candidates.ts";
import { isStranded, type Loads } from "./placement.ts";

/** The slots of one plan, given out in the order asked. */
export interface Slots {
  /** How many of this crew's runs may hold one: the cap, less the tickets that others have in progress, plus those out of reach. */
  limit: number;
  loads: Loads;
  /** Why there is none for one more run. */
  whyNone(): string | undefined;
  take(host: string): void;
}

export function countSlots(world: World, { config }: Policy): Slots {
  const { maximumInProgress } = config.orchestrator;
  const ours = new Set(world.runs.map((run) => run.ticket.id));
  const elsewhere = world.board ? triage(world.board, config).inProgress.filter((id) => !ours.has(id)) : [];
  const limit = maximumInProgress - elsewhere.length + world.runs.filter((run) => isStranded(run, world)).length;
  const loads = new Map<string, number>();
  let held = 0;
  const take = (host: string): void => {
    held += 1;
    loads.set(host, (loads.get(host) ?? 0) + 1);
  };
  for (const run of world.runs) if (holdsSlot(run)) take(run.host);

  const example = world.board?.tickets.get(elsewhere[0] ?? "")?.identifier;
  const others = example ? `, ${elsewhere.length} by tickets in progress with no run here (such as ${example})` : "";
  const full = `waiting for a slot: all ${maximumInProgress} are taken${others}`;
  return {
    limit,
    loads,
    take,
    whyNone: () => {
      if (world.launchesHeld) return "launches are on hold; `crew resume` releases them";
      return held < limit ? undefined : full;
    },
  };
}
