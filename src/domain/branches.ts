import type { Base, Change } from "./checkout.ts";

export type BaseRef = Omit<Base, "settings">;

/** How many lines of one file a change adds and removes. */
export interface FileStat {
  path: string;
  renamedFrom?: string;
  added: number;
  removed: number;
  binary: boolean;
}

/** Imported commits, in the clones on this machine. It never looks at a worktree, which an agent can write. */
export interface Branches {
  /** Undefined when there is no such commit. */
  resolve(repository: string, revision: string): Promise<string | undefined>;
  change(repository: string, base: BaseRef, commit: string): Promise<Change>;
  /** Cut at `limit` bytes, with `cut` set. */
  diff(repository: string, from: string, commit: string, limit: number): Promise<{ text: string; cut: boolean }>;
  stat(repository: string, from: string, commit: string): Promise<FileStat[]>;
  /** Undefined when git cannot tell. */
  wouldConflict(repository: string, first: string, second: string): Promise<boolean | undefined>;
  remoteUrl(repository: string, remote: string): Promise<string>;
}
