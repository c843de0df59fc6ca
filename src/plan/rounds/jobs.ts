import type { Action } from "../../domain/action.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { because } from "../../domain/reason.ts";
import { isJudge } from "../../domain/roles.ts";
import type { Job, JobKind } from "../../domain/round.ts";
import { isCurrent, isIn, lastRound, type Run } from "../../domain/run.ts";
import type { Rule } from "../situation.ts";
import { fail, stop } from "../transitions.ts";
import { roleOf } from "./team.ts";

function isWanted({ kind }: Job, run: Run, config: ResolvedConfig): boolean {
  if (kind !== "gates" && kind !== "base-gates") {
    if (!roleOf(kind, run.attempt.checking.request, config)) return false;
    if (!isJudge(kind)) return isIn(run, "preparing");
  }
  const round = lastRound(run);
  return isIn(run, "verifying") && isCurrent(run, round) && round.outcome === undefined;
}

/** A job that was lost is dropped, and the rule that wanted it starts another. */
export const followJobs: Rule = ({ run, seen, world, policy }) =>
  run.attempt.jobs.flatMap((job): Action[] => {
    const status = seen?.jobs.get(job.id);
    // What failed on a full disk says nothing about the work.
    const isSpoilt = job.at < (world.resources.get(run.host)?.fullAt ?? 0);
    if (!isWanted(job, run, policy.config) || status === "lost" || isSpoilt)
      return [{ type: "end-job", id: job.id, collect: false }];
    return status === "ended" ? [{ type: "end-job", id: job.id, collect: true }] : [];
  });

/** An error that will not pass is for a person: trying again would hold the run's slot for ever. */
export function afterJobError(run: Run, kind: JobKind, error: string): RunPatch {
  const why = `the ${kind} could not run: ${error.replace(/\.$/, "")}`;
  return isIn(run, "verifying", "needs-input")
    ? stop(run, "job-failed", why)
    : fail(run, because("job-failed", why, "logs", "retry"));
}
