import type { Feedback } from "../../model/action.ts";
import type { PullRequest } from "../../model/forge.ts";
import type { Run } from "../../model/run.ts";
import { nextMessage } from "../messages.ts";
import type { Rule } from "../situation.ts";
import { change, ending, paused } from "../transitions.ts";
import { askPerson, withChecking } from "./changes.ts";

/** What the agent has not been sent yet. Checks and conflicts count only on the commit that was delivered. */
function freshFeedback({ checking }: Run, { head, failingChecks, comments, conflicting }: PullRequest): Feedback[] {
  const current = head === checking.delivered;
  const all: Feedback[] = [
    ...(current ? failingChecks : []).map((check) => ({
      kind: "check" as const,
      id: `check ${head} ${check.name}`,
      check,
    })),
    ...comments.map((comment) => ({ kind: "comment" as const, id: `comment ${comment.id}`, comment })),
    ...(current && conflicting ? [{ kind: "conflict" as const, id: `conflict ${head}` }] : []),
  ];
  return all.filter(({ id }) => !checking.relayed.includes(id));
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
  const feedback = run.state === "in-review" && nextMessage(run) === undefined ? freshFeedback(run, seen) : [];
  if (feedback.length === 0) return [];
  const limit = policy.config.team.maxFeedbackTries;
  if (run.checking.feedbackTries < limit) return [{ type: "relay", feedback }];
  return change(askPerson(run, `the pull request has more feedback after ${limit} tries (team.maxFeedbackTries)`));
};
