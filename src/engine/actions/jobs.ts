import type { ActionOf } from "../../domain/action.ts";
import { explain, isTransient } from "../../domain/errors.ts";
import type { Job, JobKind } from "../../domain/round.ts";
import type { Run, RunPatch } from "../../domain/run.ts";
import { detached, jobFiles, jobScript, stepEnding } from "../../jobs/script.ts";
import { execOrThrow } from "../../os/exec.ts";
import { endProcesses } from "../../os/processes.ts";
import { shellCommand } from "../../os/shell.ts";
import { decodeText } from "../../os/text.ts";
import { askPerson } from "../../plan/rounds/changes.ts";
import { keepDenials } from "../denied.ts";
import { baseGates, gates } from "../jobs/gates.ts";
import { designer, judge, lead } from "../jobs/roles.ts";
import type { JobContext, JobWork, StepResult } from "../jobs/work.ts";
import { processToken, requireReady } from "../launch/confine.ts";
import type { RunHandle } from "../run-handle.ts";
import { orLater } from "./measure.ts";

const ERROR_TAIL_BYTES = 2000;

const WORK: Record<JobKind, JobWork> = {
  gates,
  "base-gates": baseGates,
  lead,
  designer,
  tester: judge("tester"),
  reviewer: judge("reviewer"),
};

async function contextOf(handle: RunHandle, job: Job): Promise<JobContext> {
  const site = await handle.site();
  // Its own mark, so that ending the agent does not end a job and pass that off as a failed gate.
  return { handle, site, job, token: `${processToken(site, handle.name)}-job-${job.id}` };
}

/** Puts all that the job needs on its host. Gives the path of its script. */
export async function writeJob(context: JobContext): Promise<string> {
  const { site, handle, job } = context;
  const { steps, files, directories } = await WORK[job.kind].steps(context);
  const paths = jobFiles(site.host, handle.name, job.id);
  const keepAwake = site.keepAwake?.(`${handle.name}-job-${job.id}`);
  await site.host.write([...files, ...jobScript(site.host, paths, directories, steps, keepAwake)]);
  return paths.script;
}

/** An error that will not pass is for a person: trying again would hold the run's slot for ever. */
function stoppedBy(error: unknown, run: Run, kind: JobKind): RunPatch {
  if (isTransient(error)) throw error;
  const why = `the ${kind} could not run: ${explain(error).replace(/\.$/, "")}`;
  if (run.state === "verifying" || run.state === "needs-input") return askPerson(run, why);
  return { state: "failed", reason: `${why}; \`crew resume ${run.ticket.identifier}\` tries again` };
}

export async function startJob(handle: RunHandle, { kind, gates }: ActionOf<"start-job">): Promise<"stop" | undefined> {
  const { run } = handle;
  const job: Job = { id: run.revision, kind, gates, at: Date.now() };
  const context = await contextOf(handle, job);
  const { site, token } = context;
  const round = run.state === "verifying" ? `round ${run.checking.rounds.at(-1)?.number}: ` : "";
  handle.update({
    jobs: [...run.jobs, job],
    reason: round + WORK[kind].doing,
    targetStatus: run.targetStatus ?? "inProgress",
  });
  try {
    await requireReady(site);
    await execOrThrow(site.host, detached(await writeJob(context), token), `Could not start the ${kind} job`);
    handle.update({ jobs: handle.run.jobs.map((each) => (each.id === job.id ? { ...each, at: Date.now() } : each)) });
    return undefined;
  } catch (error) {
    handle.update(stoppedBy(error, handle.run, kind));
    return "stop";
  }
}

export async function collectJob(context: JobContext): Promise<RunPatch> {
  const { site, handle, job } = context;
  const files = jobFiles(site.host, handle.name, job.id);
  const tail = async (path: string, limit: number): Promise<string> =>
    decodeText((await site.host.read(path, { offset: -limit, limit }))?.content ?? new Uint8Array());
  const notes = await tail(files.notes, 100_000);
  return WORK[job.kind].collect(context, (step): StepResult | undefined => {
    const ending = stepEnding(notes, step);
    const errors = (): Promise<string> => tail(files.errors(step), ERROR_TAIL_BYTES);
    return ending && { ...ending, errors, output: (limit) => tail(files.output(step), limit) };
  });
}

export async function endJob(handle: RunHandle, action: Omit<ActionOf<"end-job">, "type">): Promise<void> {
  const job = handle.run.jobs.find(({ id }) => id === action.id);
  if (job === undefined) return;
  const context = await contextOf(handle, job);
  const { host } = context.site;
  await endProcesses(host, context.token);
  await Promise.all([
    orLater(handle, WORK[job.kind].measure?.(context)),
    keepDenials(handle.crew, context.site, handle.run),
  ]);
  const results = action.collect
    ? await collectJob(context).catch((error) => stoppedBy(error, handle.run, job.kind))
    : {};
  await WORK[job.kind].clear?.(context);
  handle.update({ ...results, jobs: handle.run.jobs.filter(({ id }) => id !== job.id) });
  const files = jobFiles(host, handle.name, job.id);
  await host.exec(
    shellCommand(
      'rm -f "$1" "$2" "${3%-0}"-* "${4%-0.out}"-*',
      files.script,
      files.notes,
      files.step(0),
      files.output(0),
    ),
  );
}
