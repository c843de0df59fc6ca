import type { Action } from "../../domain/action.ts";
import type { JobKind } from "../../domain/round.ts";
import type { Run } from "../../domain/run.ts";
import type { Situation } from "../situation.ts";
import { change } from "../transitions.ts";
import { askPerson, lastRoundWith, sendBack } from "./changes.ts";

export function startJob(run: Run, kind: JobKind, gates?: Record<string, string>): Action[] {
  return run.jobs.some((job) => job.kind === kind) ? [] : [{ type: "start-job", kind, gates }];
}

/** Sends the work back, or asks for a person when that was the last round. */
export function failRound({ run, world, policy }: Situation, what: string, message: string, counts: boolean): Action[] {
  const { checking } = run;
  const limit = checking.request.rounds ?? policy.config.team.maxRounds;
  const roundsUsed = checking.roundsUsed + (counts ? 1 : 0);
  const rounds = lastRoundWith(run, { outcome: "failed" });
  if (counts && roundsUsed >= limit) {
    return change(
      askPerson(run, `${what} after ${limit} round${limit === 1 ? "" : "s"}, so nothing was pushed`, { rounds }),
    );
  }
  const baseGates = Object.fromEntries(
    Object.entries(checking.baseGates).map(([name, gate]) => [name, { ...gate, shown: true }]),
  );
  return change(sendBack(run, `sent back: ${what}`, message, { rounds, roundsUsed, baseGates }, world.now));
}
