import type { GateResult } from "../../domain/round.ts";
import type { Results, Step, StepResult } from "../../jobs/job.ts";
import { failedSetUp, SET_UP_STEPS } from "../../jobs/temporary.ts";
import { shellCommand } from "../../os/shell.ts";
import { inert } from "../../os/text.ts";
import { INSTALL_STEP, whyGateCannotRun } from "../../plan/rounds/gates.ts";
import type { Crew } from "../crew.ts";

const FAILED_TAIL_BYTES = 8000;
const PASSED_TAIL_BYTES = 1000;

/** They follow a clean checkout's set-up. */
export function gateSteps({ config }: Crew, gates: Record<string, string>): Step[] {
  const limitSeconds = config.gates.timeoutMinutes * 60;
  // CI keeps test runners out of their watch modes.
  return Object.values(gates).map((text) => ({
    command: { ...shellCommand(text), env: { CI: "true" } },
    limitSeconds,
  }));
}

/** One for each gate, or else one for the set-up that failed. `clean` makes output fit to keep. */
export async function gateResults(
  results: Results,
  { install = "", gates }: { install?: string; gates: Record<string, string> },
  clean: (output: string) => string,
): Promise<GateResult[]> {
  async function read(name: string, command: string, step: StepResult | undefined): Promise<GateResult> {
    const passed = step?.exitCode === 0;
    const output = clean(inert((await step?.output(passed ? PASSED_TAIL_BYTES : FAILED_TAIL_BYTES)) ?? "")).trimEnd();
    const ending = step?.words ?? "it never ran";
    const cannotRun = whyGateCannotRun(step?.exitCode, output) ?? (name === INSTALL_STEP ? ending : undefined);
    return { name, command, passed, ending, output, cannotRun };
  }
  const failed = failedSetUp(results);
  if (failed) return [await read(INSTALL_STEP, failed.isInstall ? install : "git checkout", failed.step)];
  return Promise.all(Object.entries(gates).map(([name, text], at) => read(name, text, results(SET_UP_STEPS + at))));
}
