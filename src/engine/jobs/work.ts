import type { FileWrite } from "../../domain/host.ts";
import type { Job } from "../../domain/round.ts";
import type { RunPatch } from "../../domain/run.ts";
import type { Site } from "../../domain/site.ts";
import type { JobStep } from "../../jobs/script.ts";
import type { RunHandle } from "../run-handle.ts";

export interface JobContext {
  handle: RunHandle;
  site: Site;
  job: Job;
  /** Marks the job's processes. */
  token: string;
}

export interface StepResult {
  exitCode: number;
  words: string;
  output(limit: number): Promise<string>;
  errors(): Promise<string>;
}

/** What is particular to one kind of job. */
export interface JobWork {
  /** What the run's reason says meanwhile. */
  doing: string;
  steps(context: JobContext): Promise<{ steps: JobStep[]; files: FileWrite[]; directories: string[] }>;
  /** `result` gives undefined for a step that never ran. */
  collect(context: JobContext, result: (step: number) => StepResult | undefined): Promise<RunPatch>;
  /** Adds what the job used to the run, however it ended. */
  measure?(context: JobContext): Promise<void>;
  /** Takes back what `steps` made, whether or not it got to the end. */
  clear?(context: JobContext): Promise<void>;
}
