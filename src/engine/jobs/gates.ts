import { rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "../../model/host.ts";
import type { GateResult } from "../../model/round.ts";
import { baseOf, type Run, worktreeOf } from "../../model/run.ts";
import { runPaths } from "../../model/run-paths.ts";
import { shellCommand } from "../../os/shell.ts";
import { inert } from "../../os/text.ts";
import { lastRoundWith, withChecking } from "../../plan/rounds/changes.ts";
import { confine, outboundNetwork } from "../launch/confine.ts";
import type { JobStep } from "./script.ts";
import type { JobContext, JobWork } from "./work.ts";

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

export const gates: JobWork = {
  doing: "running the gates",
  steps: (context) => confined(context, context.handle.run, gateSteps(context)),
  collect: async ({ job, handle }, result) => {
    const results = Object.entries(job.gates ?? {}).map(async ([name, command], index): Promise<GateResult> => {
      const step = result(index);
      const passed = step?.exitCode === 0;
      const output = (await step?.output(passed ? PASSED_TAIL_BYTES : FAILED_TAIL_BYTES)) ?? "";
      return {
        name,
        command,
        passed,
        ending: step?.words ?? "it never ran",
        output: handle.crew.redact(inert(output)).trimEnd(),
      };
    });
    const all = await Promise.all(results);
    for (const { name, passed, ending } of all) {
      handle.event("gate.ended", passed ? `${name} passed` : `${name} failed (${ending})`, {
        payload: { name, passed },
      });
    }
    return withChecking(handle.run, { rounds: lastRoundWith(handle.run, { gates: all }) });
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
    const { crew, run } = context.handle;
    const place = onBase(context);
    const base = baseOf(run);
    await context.site.worktrees.create(worktreeOf(place), base);
    const install = { ...shellCommand(base.settings.install ?? ":"), env: crew.buildSecrets };
    return confined(context, place, [
      {
        command: install,
        limitSeconds: crew.config.orchestrator.installTimeoutMinutes * 60,
        needed: true,
        silent: true,
      },
      ...gateSteps(context),
    ]);
  },
  collect: async ({ job, handle: { run } }, result) => {
    // A gate that never ran, because the base does not install, excuses nothing.
    const tried = Object.keys(job.gates ?? {}).map((name, index) => [
      name,
      { fails: (result(index + 1)?.exitCode ?? 0) !== 0, shown: false },
    ]);
    return withChecking(run, { baseGates: { ...run.checking.baseGates, ...Object.fromEntries(tried) } });
  },
  clear: (context) => discardWorktree(context, onBase(context)),
};

/** Removes a worktree that only crew's own commands have touched, without keeping what they left in it. */
export async function discardWorktree({ site, handle, token }: Omit<JobContext, "job">, place: Run): Promise<void> {
  const { remote, branch } = baseOf(place);
  const script = shellCommand('git reset --quiet --hard "$1" && git clean -dffq', `refs/remotes/${remote}/${branch}`);
  const reset = confine(site, place, script, { network: undefined, token });
  await site.host.write(reset.files);
  await site.host.exec(reset.command);
  const keepDir = handle.crew.runs.keepDir(place);
  await site.worktrees.remove(worktreeOf(place), keepDir);
  rmSync(dirname(keepDir), { recursive: true, force: true });
}
