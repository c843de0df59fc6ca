import type { ResolvedConfig } from "../../domain/config.ts";
import type { Run } from "../../domain/run.ts";
import { type Rule, withSlot } from "../situation.ts";
import { change } from "../transitions.ts";
import { withChecking } from "./changes.ts";
import { roleOf } from "./team.ts";
import { MAX_MISFIRES } from "./verify.ts";

/** The role that must do its work before the developer starts. */
export function owedGroundwork({ checking, introduced }: Run, config: ResolvedConfig): "lead" | "designer" | undefined {
  if (introduced) return undefined;
  if (checking.criteria === undefined && roleOf("lead", checking.request, config)) return "lead";
  return checking.spec === undefined && roleOf("designer", checking.request, config) ? "designer" : undefined;
}

const answerLead: Rule = (situation) => {
  const { run, world } = situation;
  // An earlier message is no answer, and is left for the developer.
  const replies = run.messages.filter(({ state, at }) => state === "queued" && at >= run.since);
  if (replies.length === 0) return [];
  const answer = replies.map(({ text }) => text).join("\n\n");
  return withSlot(situation, {
    state: "preparing",
    reason: "the lead has its answer",
    messages: run.messages.map((message) =>
      replies.includes(message) ? { ...message, state: "delivered", at: world.now } : message,
    ),
    ...withChecking(run, { leadExchanges: run.checking.leadExchanges.map((exchange) => ({ answer, ...exchange })) }),
  });
};

export const groundwork: Rule = (situation) => {
  const { run, policy } = situation;
  if (run.attention?.cause === "lead") return answerLead(situation);
  const role = owedGroundwork(run, policy.config);
  if (run.state !== "preparing" || role === undefined || !run.briefed || run.jobs.length > 0) return [];

  const open = run.checking.leadExchanges.find(({ answer }) => answer === undefined);
  if (role === "lead" && open) {
    return change({
      state: "needs-input",
      reason: "the lead has a question",
      attention: { cause: "lead", question: open.question },
    });
  }
  const misfires = run.checking.misfires[role] ?? [];
  if (misfires.length < MAX_MISFIRES) return [{ type: "start-job", kind: role }];
  const reason = `the ${role} gave no answer: ${misfires.at(-1)}; \`crew resume ${run.ticket.identifier}\` tries again`;
  return change({ state: "failed", reason, ...withChecking(run, { misfires: {} }) });
};
