import { SECOND_INSTALL } from "../../domain/gates.ts";
import type { GateResult } from "../../domain/round.ts";
import type { Results, Step, StepResult } from "../../jobs/job.ts";
import { failedSetUp, SET_UP_STEPS } from "../../jobs/temporary.ts";
import { shellCommand } from "../../os/shell.ts";
import { inert } from "../../os/text.ts";
import { INSTALL_STEP, whyGateCannotRun } from "../../plan/rounds/gates.ts";
import type { Crew } from "../crew.ts";

const COMPARED_BYTES = 4 * 1024 * 1024;
const FAILED_TAIL_LENGTH = 8000;
const PASSED_TAIL_BYTES = 1000;

/** They follow a clean checkout's set-up. */
export function gateSteps({ config }: Crew, gates: Record<string, string>): Step[] {
  const limitSeconds = config.gates.timeoutMinutes * 60;
  // CI keeps test runners out of their watch modes. Under a job's dumb terminal, tests of line editing would fail.
  return Object.values(gates).map((text) => ({
    command: { ...shellCommand(text), env: { CI: "true", TERM: "xterm" } },
    confinement: { services: "needed" },
    limitSeconds,
  }));
}

export interface GateReading {
  result: GateResult;
  /** As much of a failure's output as is compared. */
  whole: string;
}

async function readStep(crew: Crew, name: string, command: string, step: StepResult | undefined): Promise<GateReading> {
  const passed = step?.exitCode === 0;
  const whole = crew.redact(inert((await step?.output(passed ? PASSED_TAIL_BYTES : COMPARED_BYTES)) ?? "")).trimEnd();
  const output = whole.slice(-FAILED_TAIL_LENGTH);
  const ending = step?.words ?? "it never ran";
  const cannotRun = whyGateCannotRun(step?.exitCode, output) ?? (name === INSTALL_STEP ? ending : undefined);
  return { result: { name, command, passed, ending, output, cannotRun }, whole };
}

/** One for each gate and for a second install that failed, or else one for the set-up that failed. */
export async function readGateSteps(
  crew: Crew,
  results: Results,
  { install = "", gates }: { install?: string; gates: Record<string, string> },
): Promise<GateReading[]> {
  const failed = failedSetUp(results);
  if (failed) return [await readStep(crew, INSTALL_STEP, failed.isInstall ? install : "git checkout", failed.step)];
  const readings = await Promise.all(
    Object.entries(gates).map(([name, text], at) => readStep(crew, name, text, results(SET_UP_STEPS + at))),
  );
  const second = results(SET_UP_STEPS - 1);
  if (second?.exitCode === 0) return readings;
  const { result, whole } = await readStep(crew, SECOND_INSTALL, install, second);
  return [{ result: { ...result, cannotRun: undefined }, whole }, ...readings];
}
