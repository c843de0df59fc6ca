import type { Worktree } from "../../domain/checkout.ts";
import type { GateResult, Job } from "../../domain/round.ts";
import { baseOf, worktreeOf } from "../../domain/run.ts";
import { installStep } from "../../jobs/install.ts";
import type { Results, Step, StepResult } from "../../jobs/job.ts";
import { discardCheckout } from "../../jobs/temporary.ts";
import { shellCommand } from "../../os/shell.ts";
import { inert } from "../../os/text.ts";
import { withLastRound } from "../../plan/changes.ts";
import { INSTALL_STEP, whyGateCannotRun } from "../../plan/rounds/gates.ts";
import { isWorktreeGone } from "../actions/checkout.ts";
import { installOf } from "../crew.ts";
import type { RunHandle } from "../run-handle.ts";
import type { JobWork } from "./work.ts";

const FAILED_TAIL_BYTES = 8000;
const PASSED_TAIL_BYTES = 1000;
/** An install in the run's own worktree is noted before and after, for cleanup. */
const NOTED_INSTALL = { steps: 3, install: 1 };

function gateSteps({ crew }: RunHandle, { gates = {} }: Job): Step[] {
  const limitSeconds = crew.config.gates.timeoutMinutes * 60;
  // CI keeps test runners out of their watch modes.
  return Object.values(gates).map((text) => ({
    command: { ...shellCommand(text), env: { CI: "true" } },
    limitSeconds,
  }));
}

function install({ crew, run }: RunHandle): Step {
  return { ...installStep(installOf(crew, baseOf(run).settings.install ?? ":")), silent: true };
}

/** As when the worktree was made again, with no launch since. */
function owesInstall({ checkout: { installed, base } }: RunHandle): boolean {
  return !installed && base?.settings.install !== undefined;
}

async function gateResult(
  { crew }: RunHandle,
  name: string,
  command: string,
  step: StepResult | undefined,
): Promise<GateResult> {
  const passed = step?.exitCode === 0;
  const output = crew
    .redact(inert((await step?.output(passed ? PASSED_TAIL_BYTES : FAILED_TAIL_BYTES)) ?? ""))
    .trimEnd();
  return {
    name,
    command,
    passed,
    ending: step?.words ?? "it never ran",
    output,
    cannotRun: whyGateCannotRun(step?.exitCode, output),
  };
}

/** `first` is the step with which the gates begin. */
function gateResults(handle: RunHandle, { gates = {} }: Job, results: Results, first: number): Promise<GateResult[]> {
  const all = Object.entries(gates).map(([name, text], index) =>
    gateResult(handle, name, text, results(first + index)),
  );
  return Promise.all(all);
}

export const gates: JobWork = {
  doing: "running the gates",
  async steps(handle, job): Promise<Step[]> {
    if (!owesInstall(handle)) return gateSteps(handle, job);
    const step = install(handle);
    const { before, after } = (await handle.site()).worktrees.aroundInstall(worktreeOf(handle.run));
    const onHost = { limitSeconds: step.limitSeconds, onHost: true };
    return [{ command: before, ...onHost }, step, { command: after, ...onHost }, ...gateSteps(handle, job)];
  },
  async collect(handle, job, results): ReturnType<JobWork["collect"]> {
    const { run } = handle;
    if (await isWorktreeGone(handle)) return { inspection: undefined };
    const first = owesInstall(handle) ? NOTED_INSTALL.steps : 0;
    const installed = results(NOTED_INSTALL.install);
    if (first > 0 && installed?.exitCode !== 0) {
      const failed = await gateResult(handle, INSTALL_STEP, baseOf(run).settings.install ?? "", installed);
      return withLastRound(run, { gates: [{ ...failed, cannotRun: failed.ending }] });
    }
    const all = await gateResults(handle, job, results, first);
    for (const { name, passed, ending } of all) {
      handle.event("gate.ended", passed ? `${name} passed` : `${name} failed (${ending})`, {
        payload: { name, passed },
      });
    }
    return { installed: true, ...withLastRound(run, { gates: all }) };
  },
};

/** A temporary checkout of the base, which the agent has never touched. */
async function baseWorktree(handle: RunHandle): Promise<Worktree> {
  return (await handle.site()).worktrees.locate(handle.checkout.repository, `${handle.name}+base`);
}

export const baseGates: JobWork = {
  doing: "trying the failed gates on the base",
  workspace: async (handle) => handle.workspace(await baseWorktree(handle)),
  async steps(handle, job): Promise<Step[]> {
    await (await handle.site()).worktrees.create(await baseWorktree(handle), baseOf(handle.run));
    return [{ ...install(handle), needed: true }, ...gateSteps(handle, job)];
  },
  async collect(handle, job, results): ReturnType<JobWork["collect"]> {
    const tried = (await gateResults(handle, job, results, 1)).map(({ name, passed, cannotRun }) => {
      // A gate that did not run there, as when the base does not install, excuses nothing.
      return [name, { fails: !passed && !cannotRun, shown: false, cannotRun: cannotRun !== undefined }] as const;
    });
    return { baseGates: { ...handle.checkout.baseGates, ...Object.fromEntries(tried) } };
  },
  async clear(handle): Promise<void> {
    const worktree = await baseWorktree(handle);
    await discardCheckout(await handle.workspace(worktree), worktree, baseOf(handle.run));
  },
};
