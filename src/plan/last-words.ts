import type { OrchestratorConfig } from "../model/config.ts";
import { markedQuestion } from "../model/question.ts";
import type { Run, RunPatch } from "../model/run.ts";
import { finished } from "./rounds/changes.ts";
import { failed } from "./transitions.ts";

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

export function asking(question: string, dialog: boolean, now: number): RunPatch {
  const attention = { cause: "question", question, dialog } as const;
  return { state: "needs-input", since: now, reason: "the agent has a question", attention };
}

/** What becomes of a run whose plain agent has exited, having printed `output`. */
export function afterLastWords(
  run: Run,
  { exitCode, output }: { exitCode: number; output: string },
  limits: OrchestratorConfig,
  now: number,
): RunPatch {
  if (exitCode !== 0) {
    const words = endOf(output, MAX_FAILURE_LINES, MAX_FAILURE_LENGTH).replace(/\s+/g, " ");
    return failed(run, `the agent exited with code ${exitCode}${words && `, saying "${words}"`}`, limits, now);
  }
  const question = markedQuestion(endOf(output, MAX_QUESTION_LINES, 2 * MAX_SUMMARY_LENGTH));
  if (question !== undefined) return { ...asking(question, false, now), retries: 0 };
  return finished(run, endOf(output, MAX_SUMMARY_LINES, MAX_SUMMARY_LENGTH));
}
