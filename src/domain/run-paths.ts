import type { AgentPlace, Role } from "./agent.ts";

/** A run's working files on its host. Each directory has one level of trust. */
export interface RunPaths {
  root: string;
  /** Out of every sandbox's reach: scripts, exit codes, logs. */
  control: string;
  /** Read-only in the sandbox: the ticket's images. */
  input: string;
  /** Writable in the sandbox: what it sees as HOME. */
  home: string;
  /** Writable in the sandbox: the private git store. */
  gitStore: string;
  /** What the run has changed in the shared install and caches. A sandbox gets only parts of it. */
  layers: string;
}

export function runPaths(stateDir: string, run: string): RunPaths {
  const root = `${stateDir}/work/${run}`;
  return {
    root,
    control: `${root}/control`,
    input: `${root}/input`,
    home: `${root}/home`,
    gitStore: `${root}/git`,
    layers: `${root}/layers`,
  };
}

export function agentPlace(paths: RunPaths, role: Role, worktree: string): AgentPlace {
  return { worktree, inputDir: `${paths.root}/${role}/input`, stateDir: `${paths.root}/${role}/state` };
}
