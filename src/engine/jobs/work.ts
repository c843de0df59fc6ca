import type { RunPatch } from "../../domain/patch.ts";
import type { Job } from "../../domain/round.ts";
import type { Results, Step } from "../../jobs/job.ts";
import type { Workspace } from "../../jobs/workspace.ts";
import type { RunHandle } from "../run-handle.ts";

/** What is particular to one kind of a run's jobs. */
export interface JobWork {
  /** What the run's reason says meanwhile. */
  doing: string;
  /** The run's own worktree unless given. */
  workspace?(handle: RunHandle): Promise<Workspace>;
  /** For a job whose results runs share. It calls `begin` unless they are there already, or on their way. */
  beginIfNeeded?(handle: RunHandle, job: Job, begin: () => void): Promise<void>;
  steps(handle: RunHandle, job: Job): Promise<Step[]>;
  /** Its results say nothing, as when someone has removed its checkout, so it is to run again. */
  isSpoilt?(handle: RunHandle): Promise<boolean>;
  collect(handle: RunHandle, job: Job, results: Results): Promise<RunPatch>;
  /** Adds what the job used to the run, however it ended. */
  measure?(handle: RunHandle): Promise<void>;
  /** Takes back what `steps` made, whether or not it got to the end. */
  clear?(handle: RunHandle): Promise<void>;
}
