import type { Action } from "../../domain/action.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import type { Job } from "../../domain/round.ts";
import type { Run } from "../../domain/run.ts";
import type { Rule } from "../situation.ts";
import { roleOf } from "./team.ts";

function isWanted({ kind }: Job, { state, head, checking }: Run, config: ResolvedConfig): boolean {
  if (kind !== "gates" && kind !== "base-gates" && !roleOf(kind, checking.request, config)) return false;
  if (kind === "lead" || kind === "designer") return state === "preparing";
  const round = checking.rounds.at(-1);
  return state === "verifying" && round?.outcome === undefined && round?.commit === head;
}

/** A job that was lost is dropped, and the rule that wanted it starts another. */
export const followJobs: Rule = ({ run, seen, world, policy }) =>
  run.jobs.flatMap((job): Action[] => {
    const status = seen?.jobs.get(job.id);
    // What failed on a full disk says nothing about the work.
    const isSpoilt = job.at < (world.resources?.fullAt ?? 0);
    if (!isWanted(job, run, policy.config) || status === "lost" || isSpoilt)
      return [{ type: "end-job", id: job.id, collect: false }];
    return status === "ended" ? [{ type: "end-job", id: job.id, collect: true }] : [];
  });
