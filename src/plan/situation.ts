import type { Action, Policy } from "../domain/action.ts";
import type { RunPatch } from "../domain/patch.ts";
import type { Reason } from "../domain/reason.ts";
import { checkoutOf, holdsSlot, type Run } from "../domain/run.ts";
import type { RunObservation, World } from "../domain/world.ts";
import type { Alarm } from "./alarm.ts";
import { change } from "./changes.ts";
import { whyNoRoom } from "./placement.ts";
import type { Slots } from "./slots.ts";

/** What all the rules of one plan share. */
export interface Planning {
  world: World;
  policy: Policy;
  slots: Slots;
  alarm: Alarm;
}

export interface Situation extends Planning {
  run: Run;
  seen: RunObservation | undefined;
  /** Notes why the run cannot have a slot yet. */
  wait(reason: Reason): void;
}

/** Gives nothing when it does not apply. */
export type Rule = (situation: Situation) => Action[];

/** Makes the change if the run has a slot or can get one. */
export function withSlot({ run, world, policy, slots, wait }: Situation, patch: RunPatch): Action[] {
  if (holdsSlot(run)) return change(patch);
  const reason = slots.whyNone() ?? whyNoRoom(run.host, checkoutOf(run).repository, slots.loads, world, policy.config);
  if (reason !== undefined) {
    wait(reason);
    return [];
  }
  slots.take(run.host);
  return [{ type: "admit", patch, slotLimit: slots.limit }];
}
