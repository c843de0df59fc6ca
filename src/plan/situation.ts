import type { Action, Policy } from "../domain/action.ts";
import { holdsSlot, type Run, type RunPatch } from "../domain/run.ts";
import type { RunObservation, World } from "../domain/world.ts";
import { whyNoRoom } from "./placement.ts";
import type { Slots } from "./slots.ts";
import { change } from "./transitions.ts";

export interface Situation {
  run: Run;
  seen: RunObservation | undefined;
  world: World;
  policy: Policy;
  slots: Slots;
  /** Notes why the run cannot have a slot yet. */
  wait(reason: string): void;
}

/** Gives nothing when it does not apply. */
export type Rule = (situation: Situation) => Action[];

/** Makes the change if the run has a slot or can get one. */
export function withSlot({ run, world, policy, slots, wait }: Situation, patch: RunPatch): Action[] {
  if (holdsSlot(run)) return change(patch);
  const reason = slots.whyNone() ?? whyNoRoom(run, slots.loads, world, policy.config);
  if (reason !== undefined) {
    wait(reason);
    return [];
  }
  slots.take(run.host);
  return [{ type: "admit", patch, slotLimit: slots.limit }];
}
