import { markedQuestion } from "../domain/question.ts";
import type { Run, RunPatch } from "../domain/run.ts";
import { finished } from "./rounds/changes.ts";

const MAX_SUMMARY_LINES = 30;
const MAX_SUMMARY_LENGTH = 4000;
/** Room for a question's choices and a program's sign-off. One that is further up was passed over by the agent. */
const MAX_QUESTION_LINES = 15;
const MAX_FAILURE_LINES = 3;
const MAX_FAILURE_LENGTH = 300;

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
  if (exitCode !== 0) {
    const words = endOf(output, MAX_FAILURE_LINES, MAX_FAILURE_LENGTH).replace(/\s+/g, " ");
    const cause = exitedWith(exitCode);
    return words === "" ? {} : { reason: run.reason.replace(cause, () => `${cause}, saying "${words}"`) };
  }
  const words = endOf(output, MAX_SUMMARY_LINES, MAX_SUMMARY_LENGTH);
  if (run.attention?.cause === "question") {
    return { attention: { ...run.attention, question: run.attention.question ?? closingQuestion(output) ?? words } };
  }
  // An agent that has a conversation has given its summary through its own signals.
  return run.turnOver && run.sessionId === undefined ? { summary: finished(run, words).summary } : {};
}
