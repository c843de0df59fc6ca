import type { Action } from "../../domain/action.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { checkoutOf, deliveryOf, isIn, lastRound } from "../../domain/run.ts";
import { pullRequestOf } from "../../domain/world.ts";
import { nextMessage } from "../messages.ts";
import { pullRequestSettings } from "../pull-request-settings.ts";
import type { Rule, Situation } from "../situation.ts";
import { secondTry } from "./reruns.ts";

/** Checks take a while to show, so only after this does a pull request count as having none. */
const NO_CHECKS_AFTER_MS = 5 * 60_000;

function isReadyForReview({ run, policy, alarm }: Situation, { ci, conflicting }: PullRequest): boolean {
  const { ready = "never" } = pullRequestSettings(checkoutOf(run).base, policy.config);
  if (ready !== "when-green") return ready === "at-once";
  if (conflicting || nextMessage(run) !== undefined) return false;
  if (ci !== "none") return ci === "green";
  return lastRound(run)?.outcome === "passed" && alarm.hasCome(run.state.since + NO_CHECKS_AFTER_MS);
}

/** What crew owes the pull request itself. None of it holds up the run, or the rest of it. */
export const tendPullRequest: Rule = (situation) => {
  const { run, world } = situation;
  const { replies = [], delivered, readied } = deliveryOf(run);
  const seen = pullRequestOf(run, world);
  if (seen?.state !== "open") return [];
  const actions: Action[] = replies.some(({ commit }) => commit !== undefined) ? [{ type: "reply" }] : [];
  if (!isIn(run, "in-review") || seen.head !== delivered) return actions;
  const checks = seen.failingChecks.filter((check) => secondTry(situation, check) === "due");
  if (checks.length > 0) actions.push({ type: "rerun", checks });
  if (seen.draft && !readied && isReadyForReview(situation, seen)) actions.push({ type: "mark-ready" });
  return actions;
};
