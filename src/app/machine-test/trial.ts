import { setTimeout as sleep } from "node:timers/promises";
import type { Check } from "../../domain/check.ts";

export const REPORT_IT = "Report this as a bug, with the whole of this output.";
const PATIENCE_MS = 20_000;

/** `problem` is what happened in place of what was expected, or false. */
export function expectation(name: string, expected: string, problem: string | false, remedy = REPORT_IT): Check {
  return problem === false
    ? { name, result: "pass", detail: expected }
    : { name, result: "fail", detail: `expected that ${expected}, but ${problem}`, remedy };
}

/** Whether the condition comes to hold in time. */
export async function comesTrue(
  condition: () => unknown,
  stop: AbortSignal,
  patienceMs = PATIENCE_MS,
): Promise<boolean> {
  for (
    const deadline = performance.now() + patienceMs;
    !stop.aborted && performance.now() < deadline;
    await sleep(100)
  ) {
    if (await condition()) return true;
  }
  return false;
}
