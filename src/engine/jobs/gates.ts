import type { Command } from "../../domain/host.ts";
import type { GateResult } from "../../domain/round.ts";
import { baseOf, type Run, worktreeOf } from "../../domain/run.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { JobStep } from "../../jobs/script.ts";
import { shellCommand } from "../../os/shell.ts";
import { inert } from "../../os/text.ts";
import { lastRoundWith, withChecking } from "../../plan/rounds/changes.ts";
import { INSTALL_STEP, whyGateCannotRun } from "../../plan/rounds/gates.ts";
import { isWorktreeGone } from "../actions/checkout.ts";
import { confine, outboundNetwork } from "../launch/confine.ts";
import type { RunHandle } from "../run-handle.ts";
import type { JobContext, JobWork, StepResult } from "./work.ts";

const FAILED_TAIL_BYTES = 8000;
const PASSED_TAIL_BYTES = 1000;

type Unconfined = Omit<JobStep, "command"> & { command: Command };

function gateSteps({ job, handle }: JobContext): Unconfined[] {
  const limitSeconds = handle.crew.config.gates.timeoutMinutes * 60;
  // CI keeps test runners out of their watch modes.
  return Object.values(job.gates ?? {}).map((text) => ({
    command: { ...shellCommand(text), env: { CI: "true" } },
    limitSeconds,
  }));
}

async function confined(
  { site, handle, token }: JobContext,
  place: Run,
  steps: Unconfined[],
): ReturnType<JobWork["steps"]> {
  const network = await outboundNetwork(site, handle.run);
  const prepared = steps.map((step) => ({ step, ...confine(site, place, step.command, { network, token }) }));
  return {
    steps: prepared.map(({ step, command }) => ({ ...step, command })),
    files: prepared.flatMap(({ files }) => files),
    directories: [runPaths(site.host.stateDir, place.name).home],
  };
}

function installStep({ handle: { crew, run } }: JobContext): Unconfined {
  const command = { ...shellCommand(baseOf(run).settings.install ?? ":"), env: crew.buildSecrets };
  return { command, limitSeconds: crew.config.orchestrator.installTimeoutMinutes * 60, needed: true, silent: true };
}

/** As when the worktree was made again, with no launch since. */
function owesInstall(run: Run): boolean {
  return !run.installed && baseOf(run).settings.install !== undefined;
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

/** How many steps an install takes before the gates. */
const INSTALL_STEPS = 3;

export const gates: JobWork = {
  doing: "running the gates",
  steps: async (context) => {
    const { run } = context.handle;
    if (!owesInstall(run)) return confined(context, run, gateSteps(context));
    const work = await confined(context, run, [{ ...installStep(context), needed: false }, ...gateSteps(context)]);
    const { before, after } = context.site.worktrees.aroundInstall(worktreeOf(run));
    const { limitSeconds } = installStep(context);
    const [install, rest] = [work.steps.slice(0, 1), work.steps.slice(1)];
    return {
      ...work,
      steps: [{ command: before, limitSeconds }, ...install, { command: after, limitSeconds }, ...rest],
    };
  },
  collect: async ({ job, handle }, result) => {
    const { run } = handle;
    if (await isWorktreeGone(handle)) return withChecking(run, { inspection: undefined });
    const first = owesInstall(run) ? INSTALL_STEPS : 0;
    if (first > 0 && result(1)?.exitCode !== 0) {
      const failed = await gateResult(handle, INSTALL_STEP, baseOf(run).settings.install ?? "", result(1));
      return withChecking(run, { rounds: lastRoundWith(run, { gates: [{ ...failed, cannotRun: failed.ending }] }) });
    }
    const all = await Promise.all(
      Object.entries(job.gates ?? {}).map(([name, command], index) =>
        gateResult(handle, name, command, result(first + index)),
      ),
    );
    for (const { name, passed, ending } of all) {
      handle.event("gate.ended", passed ? `${name} passed` : `${name} failed (${ending})`, {
        payload: { name, passed },
      });
    }
    return { installed: true, ...withChecking(run, { rounds: lastRoundWith(run, { gates: all }) }) };
  },
};

/** The run as it would be with nothing done: a second worktree, which the agent has never touched. */
function onBase({ site, handle: { run } }: JobContext): Run {
  const name = `${run.name}+base`;
  return { ...run, name, worktree: site.worktrees.locate(run.repository, name) };
}

export const baseGates: JobWork = {
  doing: "trying the failed gates on the base",
  steps: async (context) => {
    const place = onBase(context);
    await context.site.worktrees.create(worktreeOf(place), baseOf(place));
    return confined(context, place, [installStep(context), ...gateSteps(context)]);
  },
  collect: async ({ job, handle }, result) => {
    const tried = Object.entries(job.gates ?? {}).map(async ([name, command], index) => {
      const { passed, cannotRun } = await gateResult(handle, name, command, result(index + 1));
      // A gate that did not run there, as when the base does not install, excuses nothing.
      return [name, { fails: !passed && !cannotRun, shown: false, cannotRun: cannotRun !== undefined }] as const;
    });
    const { run } = handle;
    return withChecking(run, {
      baseGates: { ...run.checking.baseGates, ...Object.fromEntries(await Promise.all(tried)) },
    });
  },
  clear: (context) => discardWorktree(context, onBase(context)),
};

/** Removes a worktree that only crew's own commands have touched, without keeping what they left in it. */
export async function discardWorktree({ site, token }: Omit<JobContext, "job">, place: Run): Promise<void> {
  const { remote, branch } = baseOf(place);
  const script = shellCommand('git reset --quiet --hard "$1" && git clean -dffq', `refs/remotes/${remote}/${branch}`);
  const reset = confine(site, place, script, { network: undefined, token });
  await site.host.write(reset.files);
  await site.host.exec(reset.command);
  await site.worktrees.remove(worktreeOf(place));
}
