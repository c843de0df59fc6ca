import { NO_PULL_REQUEST } from "../../domain/checkout.ts";
import type { PullRequest } from "../../domain/forge.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { checkoutOf, commitOf, type Run } from "../../domain/run.ts";
import { merge, pause } from "../transitions.ts";

/** What becomes of a run whose pull request has been merged or closed. Undefined while that is open. */
export function afterPullRequest(run: Run, { state, head }: PullRequest): RunPatch | undefined {
  if (state === "open") return undefined;
  if (state === "closed") {
    const paused = pause(run, "pull-request-closed", "its pull request was closed");
    return { ...paused, ...NO_PULL_REQUEST, approved: undefined };
  }
  const tip = checkoutOf(run).head;
  // Any other head is a reviewer's, on top of the run's own.
  const isEarlier = head !== tip && run.attempt.checking.rounds.some((round) => commitOf(run, round) === head);
  return { ...merge(run), mergedWithout: isEarlier ? tip : undefined };
}
