import { describeDenial } from "../domain/denial.ts";
import type { RunPatch } from "../domain/patch.ts";
import { markedQuestion } from "../domain/question.ts";
import { checkoutOf, isIn, isTurnOver, type Run } from "../domain/run.ts";
import type { DeniedHost } from "../domain/sandbox.ts";
import { withAnswer } from "./answers.ts";
import { withSummary } from "./changes.ts";
import { ask } from "./transitions.ts";

const MAX_SUMMARY_LINES = 30;
const MAX_TEMPLATE_LINES = 150;
const MAX_OUTPUT_READ = 64_000;
const MAX_SUMMARY_LENGTH = 4000;
/** Room for a question's choices and a program's sign-off. One that is further up was passed over by the agent. */
const MAX_QUESTION_LINES = 15;
const MAX_FAILURE_LINES = 3;
const MAX_FAILURE_LENGTH = 300;
const MAX_DENIALS_NAMED = 3;

function endOf(output: string, lines: number, length: number): string {
  const end = output
    .trimEnd()
    .slice(-length - 1)
    .split("\n")
    .slice(-lines)
    .join("\n");
  return end.length > length ? `…${end.slice(-length)}` : end.trim();
}

/** The question that a plain agent's output ends on, if any. */
export function closingQuestion(output: string): string | undefined {
  return markedQuestion(endOf(output, MAX_QUESTION_LINES, 2 * MAX_SUMMARY_LENGTH));
}

export function exitedWith(exitCode: number): string {
  return `the agent exited with code ${exitCode}`;
}

/** Puts a plain agent's last words into the state that its exit led to. `output` is masked already. */
export function withLastWords(run: Run, exitCode: number, output: string): RunPatch {
  const { state } = run;
  if (exitCode !== 0) {
    const words = endOf(output, MAX_FAILURE_LINES, MAX_FAILURE_LENGTH).replace(/\s+/g, " ");
    const cause = exitedWith(exitCode);
    const message = state.reason.message.replace(cause, () => `${cause}, saying "${words}"`);
    return words === "" ? {} : { reason: { ...state.reason, message } };
  }
  const words = endOf(output, MAX_SUMMARY_LINES, MAX_SUMMARY_LENGTH);
  if (state.name === "needs-input" && state.cause === "question") {
    return ask(run, { cause: "question", question: state.question ?? closingQuestion(output) ?? words }, state.reason);
  }
  // An agent that has a conversation has given its summary through its own signals.
  if (!isTurnOver(run) || run.attempt.sessionId !== undefined) return {};
  // A template that was filled in without its tags is longer than a summary.
  const lines = checkoutOf(run).base?.settings.template ? MAX_TEMPLATE_LINES : MAX_SUMMARY_LINES;
  const summary = withSummary(run, output.slice(-MAX_OUTPUT_READ), (text) => endOf(text, lines, MAX_SUMMARY_LENGTH));
  return { ...summary, ...withAnswer(run, words, output) };
}

/** A start that failed names the hosts that its install step could not reach. */
export function withDenials(run: Run, denials: readonly DeniedHost[]): RunPatch {
  if (denials.length === 0 || !isIn(run, "failed", "waiting")) return {};
  const { reason } = run.state;
  const named = denials.slice(-MAX_DENIALS_NAMED).map(describeDenial).join(". Nor ");
  const more = denials.length > MAX_DENIALS_NAMED ? `. Nor ${denials.length - MAX_DENIALS_NAMED} more` : "";
  return { reason: { ...reason, message: `${reason.message}. It could not reach ${named}${more}` } };
}
