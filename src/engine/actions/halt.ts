import { describeDenial } from "../../domain/denial.ts";
import type { Launch, RunPatch } from "../../domain/run.ts";
import type { DeniedHost } from "../../domain/sandbox.ts";
import type { Site } from "../../domain/site.ts";
import { launchFiles } from "../../jobs/launch-script.ts";
import { endProcesses } from "../../os/processes.ts";
import { shellCommand } from "../../os/shell.ts";
import { lastLines } from "../../os/text.ts";
import { withLastWords } from "../../plan/last-words.ts";
import { withLaunch } from "../../plan/transitions.ts";
import { keepDenials } from "../denied.ts";
import { processToken } from "../launch/confine.ts";
import { keepOutput } from "../output.ts";
import { keepQuestion } from "../questions.ts";
import type { RunHandle } from "../run-handle.ts";
import { measure, measureEveryRole, orLater } from "./measure.ts";

const LINES_IN_RECORD = 60;
const MAX_RECORD_OUTPUT = 20_000;
const MAX_DENIALS_IN_REASON = 3;

async function lastWords(handle: RunHandle, site: Site, launch: Launch, output: string): Promise<RunPatch> {
  const { crew, run } = handle;
  const agent = await site.agent(run.model).catch(() => undefined);
  if (launch.exitCode === undefined || agent?.interactive) return {};
  const patch = withLastWords(run, launch.exitCode, output);
  const text = patch.attention?.question && crew.redact(patch.attention.question);
  if (text) keepQuestion(crew, run, { launch: launch.sequence, text });
  return patch;
}

/** A start that failed names the hosts that its install step could not reach. */
function withDenials({ run }: RunHandle, denials: readonly DeniedHost[]): RunPatch {
  if (denials.length === 0 || run.cleanup === "requested" || !["failed", "waiting"].includes(run.state)) return {};
  const named = denials.slice(-MAX_DENIALS_IN_REASON).map(describeDenial).join(". Nor ");
  const more = denials.length > MAX_DENIALS_IN_REASON ? `. Nor ${denials.length - MAX_DENIALS_IN_REASON} more` : "";
  return { reason: `${run.reason}. It could not reach ${named}${more}` };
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
  const fresh = denials.filter(({ lastAt }) => !run.worked || lastAt >= launch.at);
  const outcome =
    startedAt === undefined ? withDenials(handle, fresh) : await lastWords(handle, site, launch, printed.agent);
  const output = lastLines((startedAt === undefined && printed.install) || printed.agent, LINES_IN_RECORD);
  const wentBadly = (exitCode ?? 0) !== 0 || run.state === "failed" || run.state === "waiting";
  const lastFailure = wentBadly ? { exitCode, output: output.slice(-MAX_RECORD_OUTPUT) } : run.lastFailure;
  const summary = exitCode === undefined ? "its processes were ended" : `exited with code ${exitCode}`;
  handle.update({ ...outcome, ...withLaunch(run, { phase: "ended" }), lastFailure });
  handle.event("agent.exited", summary, { routine: true, payload: { exitCode } });
  if (outcome.attention?.question !== undefined && run.attention?.question === undefined) {
    const payload = { state: run.state };
    handle.event("run.state", `${run.state}: ${outcome.attention.question}`, {
      actor: "agent",
      severity: "warning",
      payload,
    });
  }
  await site.host.exec(shellCommand('rm -f "$1" "$1".* "$2" "$2".*', recordings.install.path, recordings.agent.path));
}

export async function halt(handle: RunHandle): Promise<void> {
  const { launch, cleanup, worktree } = handle.run;
  const isLive = launch !== undefined && launch.phase !== "ended";
  if (isLive) await endLaunch(handle, launch);
  // With no launch to end, this is only called before the run's files are removed.
  if (worktree !== undefined && (!isLive || cleanup === "requested")) await measureEveryRole(handle);
}
