import type { ResolvedConfig } from "../../domain/config.ts";
import { because } from "../../domain/reason.ts";
import { TEAM, TEAM_ROLES, type TeamRole } from "../../domain/roles.ts";
import { causeOf, isIn, isLaunched, type Run } from "../../domain/run.ts";
import { change, withMessages } from "../changes.ts";
import { type Rule, withSlot } from "../situation.ts";
import { ask, fail, relaunch } from "../transitions.ts";
import { MAX_FAILED_ANSWERS } from "./round.ts";
import { roleOf } from "./team.ts";

/** The role that must do its work before the developer starts. */
export function owedGroundwork(
  { attempt: { checking, promptDelivered } }: Run,
  config: ResolvedConfig,
): TeamRole | undefined {
  if (promptDelivered) return undefined;
  return TEAM_ROLES.find((role) => {
    const { answer } = TEAM[role];
    return answer !== "verdict" && checking[answer] === undefined && roleOf(role, checking.request, config);
  });
}

const answerLead: Rule = (situation) => {
  const { run, world } = situation;
  const { messages, checking } = run.attempt;
  // An earlier message is no answer, and is left for the developer.
  const replies = messages.filter(({ state, at }) => state === "queued" && at >= run.state.since);
  if (replies.length === 0) return [];
  const answer = replies.map(({ text }) => text).join("\n\n");
  return withSlot(situation, {
    ...relaunch(because("resuming", "the lead has its answer")),
    ...withMessages(run, (message) => replies.includes(message) && { state: "delivered", at: world.now }),
    leadExchanges: checking.leadExchanges.map((exchange) => ({ answer, ...exchange })),
  });
};

export const groundwork: Rule = (situation) => {
  const { run, policy } = situation;
  if (causeOf(run) === "lead") return answerLead(situation);
  const { promptWritten, jobs, checking } = run.attempt;
  const role = owedGroundwork(run, policy.config);
  if (!isIn(run, "preparing") || isLaunched(run) || role === undefined || !promptWritten || jobs.length > 0) return [];

  const open = checking.leadExchanges.find(({ answer }) => answer === undefined);
  if (role === "lead" && open) {
    return change(
      ask(run, { cause: "lead", question: open.question }, because("question", "the lead has a question", "answer")),
    );
  }
  const failures = checking.failedAnswers[role] ?? [];
  if (failures.length < MAX_FAILED_ANSWERS) return [{ type: "start-job", kind: role }];
  const reason = because("no-answer", `the ${role} gave no answer: ${failures.at(-1)}`, "logs", "retry");
  return change({ ...fail(run, reason), failedAnswers: {} });
};
