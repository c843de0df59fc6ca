import type { Action } from "../../domain/action.ts";
import type { Round } from "../../domain/round.ts";
import type { Run, RunPatch } from "../../domain/run.ts";
import type { Situation } from "../situation.ts";
import { change } from "../transitions.ts";
import { askPerson, withChecking } from "./changes.ts";
import { leftRed } from "./feedback.ts";

export function inReview(run: Run, { commit, outcome }: Round, where: string): RunPatch {
  const handedOver = withChecking(run, { delivered: commit, roundsUsed: 0, deliveryFailures: 0 });
  const reason = outcome === "unverified" ? `unverified; ${where}` : where;
  return { state: "in-review", reason, targetStatus: "inReview", ...handedOver };
}

/** What becomes of a commit whose round is cleared. */
export function handOver({ run, world, policy }: Situation, round: Round): Action[] {
  const { delivery, gates } = policy.config;
  const { commit, outcome } = round;
  const { approved, rejected } = run.checking;
  const id = run.ticket.identifier;
  if (commit === rejected) {
    return change(
      askPerson(run, `${commit.slice(0, 7)} was rejected, and the agent has changed nothing`, {}, "rejected"),
    );
  }
  const red = leftRed(run, world);
  if (red) return change(red);
  const isHeld = delivery === "approve" || (outcome === "unverified" && gates.whenBaseFails === "hold");
  // What the remote already has, such as a reviewer's own commit, is past holding back.
  const isOut = commit === run.pushed && run.pullRequest !== undefined;
  if (isHeld && approved !== commit && !isOut) {
    const reason = `${outcome}; \`crew diff ${id}\` shows it, then \`crew approve ${id}\` or \`crew reject ${id} <why>\``;
    return change({ state: "awaiting-approval", reason, ...withChecking(run, { roundsUsed: 0 }) });
  }
  if (delivery === "branch") return change(inReview(run, round, `ready on the local branch ${run.worktree?.branch}`));
  return (run.retryAt ?? 0) > world.now ? [] : [{ type: "publish", commit }];
}
