import type { Action } from "../../domain/action.ts";
import type { JobKind } from "../../domain/round.ts";
import { checkoutOf, type Run } from "../../domain/run.ts";
import { plural } from "../../text/units.ts";
import { change, sendBack, withLastRound } from "../changes.ts";
import type { Situation } from "../situation.ts";
import { stop } from "../transitions.ts";

/** A role gets one more try after an answer that could not be used. */
export const MAX_FAILED_ANSWERS = 2;

export function startJob({ attempt }: Run, kind: JobKind, gates?: Record<string, string>): Action[] {
  return attempt.jobs.some((job) => job.kind === kind) ? [] : [{ type: "start-job", kind, gates }];
}

/** Sends the work back, or asks for a person when that was the last round. */
export function failRound({ run, world, policy }: Situation, what: string, message: string, counts: boolean): Action[] {
  const { checking } = run.attempt;
  const limit = checking.request.rounds ?? policy.config.team.maxRounds;
  const roundsUsed = checking.roundsUsed + (counts ? 1 : 0);
  const failed = withLastRound(run, { outcome: "failed" });
  if (counts && roundsUsed >= limit) {
    const why = `${what} after ${plural(limit, "round")}, so nothing was pushed`;
    return change({ ...failed, ...stop(run, "out-of-rounds", why) });
  }
  const baseGates = Object.fromEntries(
    Object.entries(checkoutOf(run).baseGates).map(([name, gate]) => [name, { ...gate, shown: true }]),
  );
  return change({ ...failed, ...sendBack(run, `sent back: ${what}`, message, world.now), roundsUsed, baseGates });
}
