import type { ActionOf } from "../../domain/action.ts";
import { explain, isTransient } from "../../domain/errors.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { because } from "../../domain/reason.ts";
import type { Job, JobKind } from "../../domain/round.ts";
import { isIn, lastRound } from "../../domain/run.ts";
import { SandboxJob } from "../../jobs/job.ts";
import { afterJobError } from "../../plan/rounds/jobs.ts";
import { keepDenials } from "../denied.ts";
import { baseGates, gates } from "../jobs/gates.ts";
import { roleWork } from "../jobs/roles.ts";
import type { JobWork } from "../jobs/work.ts";
import type { RunHandle } from "../run-handle.ts";
import { orLater } from "./measure.ts";

function workOf(kind: JobKind): JobWork {
  return kind === "gates" ? gates : kind === "base-gates" ? baseGates : roleWork(kind);
}

async function inSandbox(handle: RunHandle, { kind, id }: Job): Promise<SandboxJob> {
  return new SandboxJob(await (workOf(kind).workspace?.(handle) ?? handle.workspace()), id);
}

function stoppedBy(error: unknown, { run }: RunHandle, kind: JobKind): RunPatch {
  if (isTransient(error)) throw error;
  return afterJobError(run, kind, explain(error));
}

export async function startJob(handle: RunHandle, { kind, gates }: ActionOf<"start-job">): Promise<"stop" | undefined> {
  const { run } = handle;
  const job: Job = { id: run.revision, kind, gates, at: Date.now() };
  const work = workOf(kind);
  const round = isIn(run, "verifying") ? `round ${lastRound(run)?.number}: ` : "";
  const begin = (): void =>
    handle.update({ jobs: [...run.attempt.jobs, job], reason: because("job", round + work.doing), started: true });
  await (work.beginIfNeeded ? work.beginIfNeeded(handle, job, begin) : begin());
  if (!handle.attempt.jobs.some(({ id }) => id === job.id)) return undefined;
  try {
    const steps = await work.steps(handle, job);
    await (await inSandbox(handle, job)).start(steps);
    handle.update({
      jobs: handle.attempt.jobs.map((each) => (each.id === job.id ? { ...each, at: Date.now() } : each)),
    });
    return undefined;
  } catch (error) {
    handle.update(stoppedBy(error, handle, kind));
    return "stop";
  }
}

export async function endJob(handle: RunHandle, { id, collect }: Omit<ActionOf<"end-job">, "type">): Promise<void> {
  const job = handle.attempt.jobs.find((each) => each.id === id);
  if (job === undefined) return;
  const work = workOf(job.kind);
  const running = await inSandbox(handle, job);
  await running.end();
  await Promise.all([
    orLater(handle, work.measure?.(handle)),
    keepDenials(handle.crew, running.workspace.site, handle.run),
  ]);
  const collected = async (): Promise<RunPatch> =>
    (await work.isSpoilt?.(handle)) ? {} : work.collect(handle, job, await running.results());
  const patch = collect ? await collected().catch((error: unknown) => stoppedBy(error, handle, job.kind)) : {};
  await work.clear?.(handle);
  handle.update({ ...patch, jobs: handle.attempt.jobs.filter((each) => each.id !== id) });
  await running.removeFiles();
}
