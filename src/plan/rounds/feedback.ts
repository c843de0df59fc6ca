import type { Feedback } from "../../domain/action.ts";
import type { PullRequest } from "../../domain/forge.ts";
import type { Run, RunPatch } from "../../domain/run.ts";
import type { World } from "../../domain/world.ts";
import { nextMessage } from "../messages.ts";
import type { Rule } from "../situation.ts";
import { change, ending, paused } from "../transitions.ts";
import { askPerson, withChecking } from "./changes.ts";

/** Checks and conflicts count only on the commit that was delivered. */
function feedbackOn({ checking }: Run, { head, failingChecks, comments, conflicting }: PullRequest): Feedback[] {
  const current = head === checking.delivered;
  return [
    ...(current ? failingChecks : []).map((check) => ({
      kind: "check" as const,
      id: `check ${head} ${check.name}`,
      check,
    })),
    ...comments.map((comment) => ({ kind: "comment" as const, id: `comment ${comment.id}`, comment })),
    ...(current && conflicting ? [{ kind: "conflict" as const, id: `conflict ${head}` }] : []),
  ];
}

function isRed({ kind }: Feedback): boolean {
  return kind !== "comment";
}

/** Asks for a person when the agent was sent a failing check or a conflict, and ended its turn with no commit. */
export function leftRed(run: Run, world: World): RunPatch | undefined {
  const seen = run.pullRequest && world.pullRequests.get(run.pullRequest.url);
  const { relayed, delivered } = run.checking;
  if (seen === undefined || run.head !== delivered) return undefined;
  const red = feedbackOn(run, seen).filter((item) => isRed(item) && relayed.includes(item.id));
  if (red.length === 0) return undefined;
  const what = red.map((item) => (item.kind === "check" ? `fails its check ${item.check.name}` : "has a conflict"));
  // They are sent again if the person says to try again.
  const unsent = { relayed: relayed.filter((id) => !red.some((item) => item.id === id)) };
  return askPerson(
    run,
    `the pull request ${what.join(" and ")}, and the agent made no commit`,
    unsent,
    "pull-request-red",
  );
}

/** Whether someone else has moved the pull request's branch. */
function hasNewHead({ pushed, lookedAtHead, checking }: Run, { head }: PullRequest): boolean {
  return ![pushed, lookedAtHead, ...checking.rounds.map(({ commit }) => commit)].includes(head);
}

export const followPullRequest: Rule = ({ run, world, policy }) => {
  const seen = run.pullRequest && world.pullRequests.get(run.pullRequest.url);
  if (seen === undefined) return [];
  if (seen.state === "merged") {
    return change(
      { ...ending(run), state: "in-review", targetStatus: "done", reason: "the pull request was merged" },
      "person",
    );
  }
  if (seen.state === "closed") {
    return change(
      {
        ...paused(run, "its pull request was closed"),
        pullRequest: undefined,
        ...withChecking(run, { approved: undefined }),
      },
      "person",
    );
  }
  const all = feedbackOn(run, seen);
  if (run.code === "pull-request-red" && !all.some(isRed)) {
    return change({ state: "in-review", reason: run.pullRequest?.url }, "person");
  }
  if (run.state !== "in-review" || nextMessage(run) !== undefined) return [];
  if (hasNewHead(run, seen)) return [{ type: "catch-up", head: seen.head }];
  const feedback = all.filter(({ id }) => !run.checking.relayed.includes(id));
  if (feedback.length === 0) {
    const red = leftRed(run, world);
    return red ? change(red) : [];
  }
  const limit = policy.config.team.maxFeedbackTries;
  if (run.checking.feedbackTries < limit) return [{ type: "relay", feedback }];
  return change(askPerson(run, `the pull request has more feedback after ${limit} tries (team.maxFeedbackTries)`));
};
