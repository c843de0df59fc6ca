import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { join } from "node:path";
import type { Check } from "../../domain/check.ts";
import { jobToken, SandboxJob } from "../../jobs/job.ts";
import type { Workspace } from "../../jobs/workspace.ts";
import { execOrThrow } from "../../os/exec.ts";
import { tryLock } from "../../os/lock.ts";
import { endProcesses } from "../../os/processes.ts";
import { scriptCommand } from "../../os/shell.ts";
import linger from "./sh/linger.sh";
import { comesTrue, expectation } from "./trial.ts";

const STEP_SECONDS = 6;

/** A length of sleep by which its processes can be told from all others. */
const uniqueSeconds = (): string => `90.${randomInt(1e8, 1e9)}`;

async function sleepers({ site }: Workspace, seconds: string): Promise<number> {
  const listing = await execOrThrow(site.host, { argv: ["ps", "-A", "-ww", "-o", "args="] }, "ps failed");
  return listing.split("\n").filter((line) => line.trim().endsWith(`sleep ${seconds}`)).length;
}

async function whyNotEnded(
  workspace: Workspace,
  how: "cancel" | "time out",
  stop: AbortSignal,
): Promise<string | false> {
  const { site, owner, path } = workspace;
  const isCancelled = how === "cancel";
  const id = isCancelled ? 1 : 2;
  const job = new SandboxJob(workspace, id);
  const seconds = uniqueSeconds();
  const command = scriptCommand(linger, {}, seconds, isCancelled ? "apart" : "", process.execPath);
  const count = (): Promise<number> => sleepers(workspace, seconds);
  const end = (): Promise<void> => endProcesses(site.host, jobToken(site, owner.run, id), path);
  try {
    await job.start([
      { command, limitSeconds: isCancelled ? 60 : STEP_SECONDS, confinement: { readable: [process.execPath] } },
    ]);
    if (!(await comesTrue(async () => (await count()) >= (isCancelled ? 3 : 2), stop))) {
      return `its processes never showed. ${(await (await job.results())(0)?.output(500)) ?? ""}`.trim();
    }
    if (isCancelled) await end();
    return !(await comesTrue(async () => (await count()) === 0, stop, 10_000)) && `${await count()} of them went on`;
  } finally {
    await end();
  }
}

export async function tryProcesses(workspace: Workspace, stop: AbortSignal): Promise<Check[]> {
  const seconds = uniqueSeconds();
  const bystander = spawn("sleep", [seconds], { cwd: workspace.path, stdio: "ignore" }).on("error", () => {});
  try {
    const [cancelled, timedOut] = [
      await whyNotEnded(workspace, "cancel", stop),
      await whyNotEnded(workspace, "time out", stop),
    ];
    return [
      expectation("processes", "cleanup ends a job with its orphans", cancelled),
      expectation("processes", "a step that runs out of time ends with its children", timedOut),
      expectation(
        "processes",
        "your own process in the worktree is left alone",
        (await sleepers(workspace, seconds)) === 0 && "it was ended",
      ),
    ];
  } finally {
    bystander.kill();
  }
}

export async function tryLocks(stateDir: string): Promise<Check> {
  const path = join(stateDir, "locks", "selftest");
  const releases = [await tryLock(path), await tryLock(path)].filter((release) => release !== undefined);
  for (const release of releases) release();
  return expectation("locks", "a lock has one holder", releases.length !== 1 && `it had ${releases.length}`);
}
