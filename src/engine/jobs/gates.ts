import type { Job } from "../../domain/round.ts";
import { baseOf, lastRound } from "../../domain/run.ts";
import type { Results } from "../../jobs/job.ts";
import { withLock } from "../../os/lock.ts";
import { withLastRound } from "../../plan/changes.ts";
import { whoTriesBase } from "../../plan/rounds/gates.ts";
import type { RunHandle } from "../run-handle.ts";
import { againstBase, knownBase, storeBase, storeRound, trialOf } from "./base-results.ts";
import { cleanCheckout, withRunPaths } from "./clean-checkout.ts";
import { type GateReading, gateSteps, readGateSteps } from "./gate-steps.ts";
import type { JobWork } from "./work.ts";

function inCleanCheckout(purpose: "gates" | "base"): Pick<JobWork, "workspace" | "steps" | "isSpoilt" | "clear"> {
  const { make, ...checkout } = cleanCheckout(purpose);
  return {
    ...checkout,
    steps: async (handle, { gates = {} }) => [...(await make(handle)), ...gateSteps(handle.crew, gates)],
  };
}

function read({ crew, run }: RunHandle, { gates = {} }: Job, results: Results): Promise<GateReading[]> {
  return readGateSteps(crew, results, { install: baseOf(run).settings.install, gates });
}

export const gates: JobWork = {
  doing: "running the gates",
  ...inCleanCheckout("gates"),
  async collect(handle, job, results): ReturnType<JobWork["collect"]> {
    const readings = await read(handle, job, results);
    const all = readings.map(({ result }) => ({ ...result, output: withRunPaths(handle, result.output) }));
    for (const { name, passed, ending } of all) {
      handle.event("gate.ended", passed ? `${name} passed` : `${name} failed (${ending})`, {
        payload: { name, passed },
      });
    }
    const patch = withLastRound(handle.run, { gates: all });
    if (all.every(({ passed }) => passed)) return patch;
    storeRound(handle, readings);
    const base = knownBase(handle, job.gates ?? {}, all);
    return base ? againstBase(handle, all, base) : { ...patch, baseGates: {} };
  },
};

export const baseGates: JobWork = {
  doing: "trying the gates on the base",
  ...inCleanCheckout("base"),
  // Under one lock, so that of the runs that fail at the same moment only one begins.
  beginIfNeeded: (handle, { gates = {} }, begin) =>
    withLock(handle.crew.runs.lockPath("+base"), () => {
      if (whoTriesBase(handle.run, handle.crew.runs.list().runs)) return;
      const failed = lastRound(handle.run)?.gates ?? [];
      const base = knownBase(handle, gates, failed);
      if (base) handle.update(againstBase(handle, failed, base));
      else begin();
    }),
  async collect(handle, job, results): ReturnType<JobWork["collect"]> {
    const readings = await read(handle, job, results);
    const base = storeBase(handle.crew, trialOf(handle, job.gates ?? {}), readings, handle.name);
    return againstBase(handle, lastRound(handle.run)?.gates ?? [], base);
  },
};
