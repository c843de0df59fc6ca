import type { Host } from "../domain/host.ts";
import type { Runner } from "../domain/runner.ts";
import type { Crew } from "../engine/crew.ts";

/** What the parts of a runner's site are made from. */
export interface RunnerContext {
  crew: Crew;
  runner: Runner;
  host: Host;
  local: Host;
  /** This machine's, with nothing withheld. */
  env: NodeJS.ProcessEnv;
  /** Absolute, on the runner. */
  repoRoot: string;
  worktreeRoot: string;
}
