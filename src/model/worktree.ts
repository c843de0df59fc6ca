import type { Check } from "./check.ts";
import type { Command } from "./host.ts";
import type { PathAccess } from "./sandbox.ts";

/** Where one run's worktree is, or will be. */
export interface Worktree {
  run: string;
  clone: string;
  path: string;
  branch: string;
}

/** What the base commit says about working in the repository: its `.crew.yaml`, else what its files suggest. */
export interface RepositorySettings {
  /** Shell text. */
  install: string | undefined;
  /** Untracked files to bring from the clone. */
  copy: string[];
  /** Shell text by name, in order. */
  gates: Record<string, string>;
}

export interface Base {
  remote: string;
  branch: string;
  commit: string;
  settings: RepositorySettings;
}

export interface Synced {
  /** The branch's tip in the clone. */
  commit: string;
  /** Set when the agent and a person have both moved the branch: the ref that keeps the agent's tip. */
  divergedRef: string | undefined;
}

export interface Removal {
  /** Refs under `refs/crew/` that hold what the remote lacks, each with the command that brings it back. */
  saved: { what: string; ref: string; restore: string }[];
  /** Small ignored files, as paths on this machine. */
  keptFiles: string[];
  /** Set when something could not be saved: why the worktree and branch were left in place. */
  leftBecause: string | undefined;
}

/** The worktrees of one host. Every method is safe to repeat, also after being killed halfway. */
export interface Worktrees {
  locate(repository: string, run: string): Worktree;
  /** Fetches, within a deadline. Calls for one repository that overlap share one fetch. */
  fetchBase(repository: string): Promise<Base>;
  /**
   * Makes the worktree, its branch and its private git store, and brings the `copy` files. One that is already
   * whole, or a branch that already exists, is continued untouched. A failure leaves nothing new behind.
   */
  create(worktree: Worktree, base: Base): Promise<{ continued: boolean; warnings: string[] }>;
  /** What a sandbox must grant for git to work in the worktree. */
  access(worktree: Worktree, mode: "write" | "read"): PathAccess;
  /** Changes whenever `sync` would have something to do. Reads files and starts no process. */
  fingerprint(worktree: Worktree): Promise<string>;
  /** Imports the agent's commits into the clone, and passes a person's commits to the agent. */
  sync(worktree: Worktree): Promise<Synced>;
  /** The same as a command on the host, for a terminal's script to run when the agent exits. */
  syncCommand(worktree: Worktree): Command;
  /**
   * Saves whatever the remote lacks, then removes worktree, branch and store. The run's processes have ended.
   * Ignored files go to `keepDir` on this machine. The deletion of the files themselves goes on in the background.
   */
  remove(worktree: Worktree, keepDir: string): Promise<Removal>;
  check(repository: string): Promise<Check[]>;
}
