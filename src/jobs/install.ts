import type { Environment } from "../domain/host.ts";
import { shellCommand } from "../os/shell.ts";
import { SandboxJob, type Step } from "./job.ts";
import { jobFiles } from "./script.ts";
import type { Workspace } from "./workspace.ts";

const OUTPUT_BYTES = 1024 * 1024;

export interface Install {
  /** Shell text. */
  command: string;
  /** Only an install sees them. */
  secrets: Environment;
  timeoutMinutes: number;
}

/** In a worktree, it gives the shared install of the same inputs if there is one. */
export function installStep({ command, secrets, timeoutMinutes }: Install): Step {
  const confinement = { installs: command };
  return { command: { ...shellCommand(command), env: secrets }, confinement, limitSeconds: timeoutMinutes * 60 };
}

/** An install may print its secrets, so its output lies with them, which on a runner is off the disk. */
function installJob(workspace: Workspace): SandboxJob {
  const files = jobFiles(workspace.site.host, workspace.owner.run, 0);
  const inControl = (name: string): string => `${workspace.control}/install.${name}`;
  const output = (step: number): string => `${files.step(step)}.out`;
  return new SandboxJob(workspace, 0, { ...files, script: inControl("sh"), notes: inControl("notes"), output });
}

/** Installs in a workspace that no run has, and leaves neither a process nor a way to the network. */
export async function runInstall(
  workspace: Workspace,
  install: Install,
): Promise<{ exitCode: number | undefined; words: string; output: string }> {
  const job = installJob(workspace);
  try {
    const result = (await job.run([installStep(install)]))(0);
    const output = (await result?.output(OUTPUT_BYTES)) ?? "";
    return { exitCode: result?.exitCode, words: result?.words ?? "it was cut short", output };
  } finally {
    await Promise.all([job.removeFiles(), workspace.site.egress.revoke(workspace.owner.run)]);
  }
}
