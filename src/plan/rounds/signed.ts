import type { RunPatch } from "../../domain/patch.ts";
import { checkoutOf, type Run } from "../../domain/run.ts";

/** A signed twin has the tree that was checked, so all that was found and decided about the commit holds for it. */
export function withSignedCommit(run: Run, commit: string, twin: string): RunPatch {
  const { repository, change, inspection, delivery } = checkoutOf(run);
  const renamed = <Id>(id: Id): Id | string => (id === commit ? twin : id);
  return {
    head: twin,
    change: change && { ...change, commit: renamed(change.commit) },
    inspection: inspection && { ...inspection, commit: renamed(inspection.commit) },
    approved: renamed(delivery.approved),
    rounds: run.attempt.checking.rounds.map((round) =>
      round.commits[repository] === commit ? { ...round, commits: { ...round.commits, [repository]: twin } } : round,
    ),
  };
}
