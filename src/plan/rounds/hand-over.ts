import type { Action } from "../../model/action.ts";
import type { Run, RunPatch } from "../../model/run.ts";
import type { Situation } from "../situation.ts";
import { change } from "../transitions.ts";
import { withChecking } from "./changes.ts";

export function inReview(run: Run, commit: string, reason: string): RunPatch {
  const handedOver = withChecking(run, { delivered: commit, roundsUsed: 0, deliveryFailures: 0 });
  return { state: "in-review", reason, targetStatus: "inReview", ...handedOver };
}

/** What becomes of a commit that has passed. */
export function handOver({ run, world, policy }: Situation, commit: string): Action[] {
  const { delivery } = policy.config;
  const id = run.ticket.identifier;
  if (delivery === "branch") return change(inReview(run, commit, `ready on the local branch ${run.worktree?.branch}`));
  if (delivery === "approve" && run.checking.approved !== commit) {
    const reason = `passed; \`crew diff ${id}\` shows it, then \`crew approve ${id}\` or \`crew reject ${id} <why>\``;
    return change({ state: "awaiting-approval", reason, ...withChecking(run, { roundsUsed: 0 }) });
  }
  return (run.retryAt ?? 0) > world.now ? [] : [{ type: "publish", commit }];
}
