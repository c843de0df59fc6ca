import { isDeepStrictEqual } from "node:util";
import type { Plan, Policy } from "../domain/action.ts";
import type { World } from "../domain/world.ts";
import { plan } from "../plan/plan.ts";

const MAX_KEPT_MS = 10_000;
/** A plan is kept for this share of the time for which the world has stood still, so no timeout is much overrun. */
const KEPT_SHARE = 0.1;

function isSameWorld(first: World, second: World): boolean {
  // Free memory and disk never stand still, so they are left to the plans that time brings.
  const drifting = (world: World): object => ({ now: 0, resources: world.resources === undefined });
  return (
    first.board === second.board &&
    first.runs === second.runs &&
    isDeepStrictEqual({ ...first, ...drifting(first) }, { ...second, ...drifting(second) })
  );
}

/** Gives `plan` under this policy. Planning costs as much as the board is large, so a plan to do nothing is kept. */
export function planner(policy: Policy): (world: World) => Plan {
  let last: { world: World; plan: Plan; keptUntil: number } | undefined;
  let changedAt = 0;
  return (world) => {
    const { now } = world;
    if (last === undefined || last.plan.work.length > 0 || !isSameWorld(last.world, world)) changedAt = now;
    else if (last.world.now <= now && now < last.keptUntil) return last.plan;
    const retries = world.runs.map(({ retryAt = 0 }) => retryAt).filter((retryAt) => retryAt > now);
    const keptUntil = Math.min(now + (now - changedAt) * KEPT_SHARE, now + MAX_KEPT_MS, ...retries);
    last = { world, plan: plan(world, policy), keptUntil };
    return last.plan;
  };
}
