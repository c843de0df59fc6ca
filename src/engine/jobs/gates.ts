import type { GateResult, Job } from "../../domain/round.ts";
import { baseOf, lastRound } from "../../domain/run.ts";
import type { Results } from "../../jobs/job.ts";
import { withLastRound } from "../../plan/changes.ts";
import { INSTALL_STEP } from "../../plan/rounds/gates.ts";
import type { RunHandle } from "../run-handle.ts";
import { cleanCheckout, withRunPaths } from "./clean-checkout.ts";
import { gateResults, gateSteps } from "./gate-steps.ts";
import type { JobWork } from "./work.ts";

function inCleanCheckout(purpose: "gates" | "base"): Pick<JobWork, "workspace" | "steps" | "isSpoilt" | "clear"> {
  const { make, ...checkout } = cleanCheckout(purpose);
  return {
    ...checkout,
    steps: async (handle, { gates = {} }) => [...(await make(handle)), ...gateSteps(handle.crew, gates)],
  };
}

function resultsOf(handle: RunHandle, { gates = {} }: Job, results: Results): Promise<GateResult[]> {
  const { install } = baseOf(handle.run).settings;
  return gateResults(results, { install, gates }, (output) => withRunPaths(handle, handle.crew.redact(output)));
}

export const gates: JobWork = {
  doing: "running the gates",
  ...inCleanCheckout("gates"),
  async collect(handle, job, results): ReturnType<JobWork["collect"]> {
    const all = await resultsOf(handle, job, results);
    for (const { name, passed, ending } of all) {
      handle.event("gate.ended", passed ? `${name} passed` : `${name} failed (${ending})`, {
        payload: { name, passed },
      });
    }
    return withLastRound(handle.run, { gates: all });
  },
};

export const baseGates: JobWork = {
  doing: "trying the gates on the base",
  ...inCleanCheckout("base"),
  async collect(handle, job, results): ReturnType<JobWork["collect"]> {
    const onBase = await resultsOf(handle, job, results);
    const failing = lastRound(handle.run)?.gates?.filter(({ passed }) => !passed) ?? [];
    const tried = failing.map(({ name }) => {
      const there = onBase.find((gate) => gate.name === name || gate.name === INSTALL_STEP);
      // A gate that did not run there, as when the base does not install, excuses nothing.
      const cannotRun = there?.cannotRun !== undefined;
      return [name, { fails: there?.passed === false && !cannotRun, shown: false, cannotRun }] as const;
    });
    return { baseGates: { ...Object.fromEntries(tried), ...handle.checkout.baseGates } };
  },
};
