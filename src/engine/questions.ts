import { join } from "node:path";
import type { Run } from "../domain/run.ts";
import { readIfPresent, replaceFile } from "../os/files.ts";
import type { AskedQuestion } from "../text/prompt.ts";
import type { Crew } from "./crew.ts";

function pathOf(crew: Crew, run: Run): string {
  return join(crew.runs.keepDir(run), `questions-${run.attempt.number}.json`);
}

/** What a plain agent has asked in this attempt. It remembers nothing, so each later launch is told. */
export function askedQuestions(crew: Crew, run: Run): AskedQuestion[] {
  return JSON.parse(readIfPresent(pathOf(crew, run)) ?? "[]");
}

export function keepQuestion(crew: Crew, run: Run, question: AskedQuestion): void {
  const earlier = askedQuestions(crew, run).filter(({ launch }) => launch !== question.launch);
  replaceFile(pathOf(crew, run), JSON.stringify([...earlier, question]), { durable: true });
}
