import type { Run, RunPatch } from "../model/run.ts";

/** What becomes of a run whose agent has finished its turn. */
export function finished(_run: Run, summary: string): RunPatch {
  return { state: "in-review", reason: "the agent finished", summary, retries: 0 };
}
