import type { Feedback } from "../../domain/action.ts";
import type { PullRequest } from "../../domain/forge.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { checkoutOf, commitOf, deliveryOf, isIn, type Run } from "../../domain/run.ts";
import { pullRequestOf, type World } from "../../domain/world.ts";
import { change } from "../changes.ts";
import { nextMessage } from "../messages.ts";
import { withRepliesDue } from "../replies.ts";
import type { Rule } from "../situation.ts";
import { deliver, stop } from "../transitions.ts";
import { afterPullRequest } from "./ended.ts";
import { secondTry } from "./reruns.ts";

/** Checks and conflicts count only on the commit that was delivered. */
function feedbackOn(run: Run, { head, failingChecks, comments, conflicting }: PullRequest): Feedback[] {
  const current = head === deliveryOf(run).delivered;
  const checks = current ? failingChecks : [];
  return [
    ...checks.map((check) => ({ kind: "check" as const, id: `check ${head} ${check.name}`, check })),
    ...comments.map((comment) => ({ kind: "comment" as const, id: `comment ${comment.id}`, comment })),
    ...(current && conflicting ? [{ kind: "conflict" as const, id: `conflict ${head}` }] : []),
  ];
}

function isRed({ kind }: Feedback): boolean {
  return kind !== "comment";
}

/** Asks for a person when the agent was sent a failing check or a conflict, and ended its turn with no commit. */
export function leftRed(run: Run, world: World): RunPatch | undefined {
  const seen = pullRequestOf(run, world);
  const { relayed, delivered } = deliveryOf(run);
  if (seen === undefined || checkoutOf(run).head !== delivered) return undefined;
  const red = feedbackOn(run, seen).filter((item) => isRed(item) && relayed.includes(item.id));
  if (red.length === 0) return undefined;
  const what = red.map((item) => (item.kind === "check" ? `fails its check ${item.check.name}` : "has a conflict"));
  return {
    ...stop(run, "pull-request-red", `the pull request ${what.join(" and ")}, and the agent made no commit`),
    // They are sent again if the person says to try again.
    relayed: relayed.filter((id) => !red.some((item) => item.id === id)),
  };
}

/** Whether someone else has moved the pull request's branch. */
function hasNewHead(run: Run, { head }: PullRequest): boolean {
  const { pushed, lookedAtHead } = deliveryOf(run);
  return ![pushed, lookedAtHead, ...run.attempt.checking.rounds.map((round) => commitOf(run, round))].includes(head);
}

/** What the record does not yet say of the pull request. */
function news(run: Run, seen: PullRequest): RunPatch | undefined {
  const { pushed, ci, unheard = [], readied } = deliveryOf(run);
  // The checks of any other commit say nothing of this one.
  const now = seen.head === pushed ? seen.ci : "pending";
  const isKnown = ci === now && unheard.join() === seen.unheard.join() && (readied || seen.draft);
  return isKnown ? undefined : { ci: now, unheard: seen.unheard, readied: readied || !seen.draft };
}

export const followPullRequest: Rule = (situation) => {
  const { run, world, policy } = situation;
  const seen = pullRequestOf(run, world);
  const { relayed, feedbackTries, delivered = "", pullRequest } = deliveryOf(run);
  if (seen === undefined || pullRequest === undefined) return [];
  if (seen.state !== "open") return change(afterPullRequest(run, seen), "person");
  const isLeftRed = run.state.reason.code === "pull-request-red";
  const noted = news(run, seen) ?? (isIn(run, "in-review") || isLeftRed ? withRepliesDue(run) : undefined);
  if (noted) return change(noted);
  const all = feedbackOn(run, seen);
  // Checks that are running again, or that cannot be read, have not passed.
  const hasPassed = seen.head !== delivered || seen.ci === "green" || seen.ci === "none";
  if (isLeftRed && hasPassed && !all.some(isRed)) return change(deliver(delivered, pullRequest.url), "person");
  if (!isIn(run, "in-review") || nextMessage(run) !== undefined) return [];
  if (hasNewHead(run, seen)) return [{ type: "catch-up", head: seen.head }];
  const feedback = all.filter(
    (item) => !relayed.includes(item.id) && (item.kind !== "check" || secondTry(situation, item.check) === "spent"),
  );
  if (feedback.length === 0) return change(leftRed(run, world));
  const limit = policy.config.team.maxFeedbackTries;
  if (feedbackTries < limit) return [{ type: "relay", feedback }];
  return change(
    stop(run, "out-of-tries", `the pull request has more feedback after ${limit} tries (team.maxFeedbackTries)`),
  );
};
