import type { Check } from "./check.ts";
import type { Base, Removal, Worktree } from "./checkout.ts";
import type { Command } from "./host.ts";
import type { PathAccess } from "./sandbox.ts";

export type { Base, KeptDirectory, Removal, RepositorySettings, Worktree } from "./checkout.ts";

export interface Created {
  /** Its branch was there already, in the clone or on the remote. */
  continued: boolean;
  /** So was its folder, with whatever had been installed in it. */
  untouched: boolean;
  warnings: string[];
  /** As in `Worktree`. */
  anonymous?: boolean;
  /** The clone has git filters other than LFS, such as git-crypt's. */
  filtered?: boolean;
  /** Its files were a spare's. */
  fromSpare?: boolean;
}

export interface Synced {
  /** The branch's tip in the clone. */
  commit: string;
  /** Set when the agent and a person have both moved the branch: the ref that keeps the agent's tip. */
  divergedRef: string | undefined;
}

export interface Followed {
  /** The same object, unless a person has moved it or renamed its branch. */
  worktree: Worktree;
  /** As in `Checkout`. */
  occupied: string | undefined;
}

export const MAX_NAMED_FILES = 5;

/** The worktrees of one host. Every method is safe to repeat, also after being killed halfway. */
export interface Worktrees {
  locate(repository: string, run: string): Worktree;
  /** Fetches, within a deadline. Calls for one base that overlap share one fetch. `branch` is one that a ticket names. */
  fetchBase(repository: string, branch?: string): Promise<Base>;
  /**
   * Makes the worktree, its branch and its private git store, and brings the `copy` files. One that is already
   * whole, or a branch that already exists, is continued untouched. A failure leaves nothing new behind.
   * With `wantsSpare`, a new branch gets a spare if one fits. A branch that the clone lacks but remembers pushing
   * starts at the remote's tip, if the remote still has it and the base does not; otherwise at `from`, if given.
   */
  create(worktree: Worktree, base: Base, wantsSpare?: boolean, from?: string): Promise<Created>;
  spares(): Promise<Spares>;
  /** What a sandbox must grant for git to work in the worktree. */
  access(worktree: Worktree, mode: "write" | "read"): PathAccess;
  /** Changes whenever `sync` would have something to do. Reads files and starts no process. */
  fingerprint(worktree: Worktree): Promise<string>;
  /** Takes note of what a person has done with git in the worktree. */
  follow(worktree: Worktree): Promise<Followed>;
  /** Imports the agent's commits into the clone, and passes a person's commits to the agent. */
  sync(worktree: Worktree): Promise<Synced>;
  /** The same as a command on the host, for a terminal's script to run when the agent exits. */
  syncCommand(worktree: Worktree): Command;
  /**
   * Saves whatever the remote lacks, then removes worktree, branch and store. The run's processes have ended.
   * Ignored files go to `keepDir` on this machine, or to `keepDir-2` and so on if that is taken. Leave it out only
   * for a worktree that nothing but crew's own commands has touched. Deleting the rest goes on in the background.
   */
  remove(worktree: Worktree, keepDir?: string): Promise<Removal>;
  check(repository: string): Promise<Check[]>;
}

export interface SpareOrder {
  repository: string;
  base: Base;
  /** Given as CREW_RUN to all that makes the spare, so that it can be ended. */
  token: string;
  stop: AbortSignal;
}

/** A checkout that belongs to no run yet, and that git's own records do not mention. */
export interface Spare {
  repository: string;
  path: string;
  /** `taken` while a launch moves it into place; `unfinished` while it is made, or when that or a move was cut short. */
  state: "ready" | "taken" | "unfinished";
  bytes: number;
}

export interface Spares {
  list(): Promise<Spare[]>;
  /** When a launch last wished for a spare of the repository. */
  usedAt(repository: string): Promise<number | undefined>;
  /** A fetch of its own, which no launch waits for or is given the answer of. */
  fetchBase(repository: string): Promise<Base>;
  /** At idle priority. A failure leaves an unfinished spare. */
  make(order: SpareOrder): Promise<Spare>;
  /** Whether a launch on this base could take the spare. */
  isCurrent(spare: Spare, base: Base): Promise<boolean>;
  /** False when a launch has it. Only the holder of the spares' lock may remove an unfinished one. */
  remove(spare: Spare): Promise<boolean>;
}
