// Not every ticket is a change: what an agent found can be the delivery.

import type { RunPatch } from "../domain/patch.ts";
import { findAnswerMark } from "../domain/question.ts";
import { because } from "../domain/reason.ts";
import { checkoutOf, isIn, type Run } from "../domain/run.ts";
import { retryAtOf } from "../domain/state.ts";
import { change } from "./changes.ts";
import type { Rule } from "./situation.ts";
import { deliver, stop } from "./transitions.ts";

const MAX_ANSWER = 50_000;

/** Keeps the words that ended a turn, if they may be an answer. In `output`, only what follows its last mark is one. */
export function withAnswer({ attempt, revision }: Run, words: string, output?: string): RunPatch {
  const mark = findAnswerMark(output ?? words, output === undefined ? "first" : "last");
  const before = output === undefined ? words.slice(0, mark?.start) : "";
  const text = (mark ? before + (output ?? words).slice(mark.end) : words).trim();
  // After one answer, a reply on the ticket is most likely a further question.
  const isExpected = attempt.wantsAnswer === true || attempt.reported.answer !== undefined;
  // An agent that crew sent back to tidy up speaks only of that, and its findings still stand.
  if (!mark && attempt.answer?.marked && attempt.messages.at(-1)?.from === "crew") return {};
  if (text === "" || !(mark || isExpected)) return { answer: undefined };
  const shown = text.length > MAX_ANSWER ? `${text.slice(0, MAX_ANSWER)}\n\n(Cut short here.)` : text;
  return { answer: { key: `answer-${attempt.number}-${revision}`, text: shown, marked: mark !== undefined } };
}

export function isAnswered(run: Run): boolean {
  return isIn(run, "in-review") && run.attempt.reported.answer !== undefined;
}

export const deliverAnswer: Rule = ({ run, alarm }) => {
  if (run.attempt.answer === undefined)
    return change(stop(run, "no-answer", "the ticket asks for an answer, and the agent ended without one"));
  const patch = { ...deliver(checkoutOf(run).head ?? "", ""), reason: because("answered", "answered on the ticket") };
  return alarm.hasCome(retryAtOf(run.state) ?? 0) ? [{ type: "hand-over", patch, withAnswer: true }] : [];
};
