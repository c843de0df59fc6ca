import type { Launch } from "../../domain/attempt.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { checkoutOf, isIn } from "../../domain/run.ts";
import type { Site } from "../../domain/site.ts";
import { launchFiles } from "../../jobs/launch-script.ts";
import { processToken } from "../../jobs/workspace.ts";
import { endProcesses } from "../../os/processes.ts";
import { shellCommand } from "../../os/shell.ts";
import { lastLines } from "../../os/text.ts";
import { withLaunch } from "../../plan/changes.ts";
import { withDenials, withLastWords } from "../../plan/last-words.ts";
import { keepDenials } from "../denied.ts";
import { keepOutput } from "../output.ts";
import { keepQuestion } from "../questions.ts";
import type { RunHandle } from "../run-handle.ts";
import { measure, measureEveryRole, orLater } from "./measure.ts";

const NEVER_STARTED = 126;
const LINES_IN_RECORD = 60;
const MAX_RECORD_OUTPUT = 20_000;

async function lastWords(handle: RunHandle, site: Site, launch: Launch, output: string): Promise<RunPatch> {
  const { crew, run } = handle;
  const agent = await site.agent(run.attempt.agent).catch(() => undefined);
  // An interactive agent's screen says little, but with this code it never started, as when a service did not come up.
  if (launch.exitCode === undefined || (agent?.interactive && launch.exitCode !== NEVER_STARTED)) return {};
  const patch = withLastWords(run, launch.exitCode, output);
  const state = patch.transition?.to;
  if (state?.name === "needs-input" && state.question)
    keepQuestion(crew, run, { launch: launch.sequence, text: state.question });
  return patch;
}

async function endLaunch(handle: RunHandle, launch: Launch): Promise<void> {
  const { crew, name } = handle;
  const site = await handle.site();
  const { steps, recordings } = launchFiles(site.host, name, launch.sequence);
  // The steps go first, so that a script that is only now starting finds nothing to run.
  await site.host.exec({ argv: ["rm", "-f", ...Object.values(steps)] });
  await endProcesses(site.host, processToken(site, name));
  const [printed, denials] = await Promise.all([
    keepOutput(crew, site, handle.run),
    keepDenials(crew, site, handle.run),
    orLater(handle, measure(handle)),
  ]);

  const { run } = handle;
  const { exitCode, startedAt } = launch;
  // On a runner these times are by two clocks, but a start that was rolled back has no older denials to tell apart.
  const fresh = denials.filter(({ lastAt }) => !checkoutOf(run).worked || lastAt >= launch.at);
  const outcome =
    startedAt === undefined ? withDenials(run, fresh) : await lastWords(handle, site, launch, printed.agent);
  const output = lastLines((startedAt === undefined && printed.install) || printed.agent, LINES_IN_RECORD);
  const wentBadly = (exitCode ?? 0) !== 0 || isIn(run, "failed", "waiting");
  const lastFailure = wentBadly ? { exitCode, output: output.slice(-MAX_RECORD_OUTPUT) } : run.attempt.lastFailure;
  const summary = exitCode === undefined ? "its processes were ended" : `exited with code ${exitCode}`;
  handle.update({ ...outcome, ...withLaunch(run, { phase: "ended" }), lastFailure });
  handle.event("agent.exited", summary, { routine: true, payload: { exitCode } });
  await site.host.exec(shellCommand('rm -f "$1" "$1".* "$2" "$2".*', recordings.install.path, recordings.agent.path));
}

export async function halt(handle: RunHandle): Promise<void> {
  const { launch } = handle.attempt;
  const isLive = launch !== undefined && launch.phase !== "ended";
  if (isLive) await endLaunch(handle, launch);
  // With no launch to end, this is only called before the run's files are removed.
  if (handle.checkout.worktree && (!isLive || isIn(handle.run, "cleaning-up"))) await measureEveryRole(handle);
}
