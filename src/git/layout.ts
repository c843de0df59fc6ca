import { runPaths } from "../domain/run-paths.ts";
import type { PathAccess } from "../domain/sandbox.ts";
import type { Worktree } from "../domain/worktree.ts";

/** Every place that belongs to one worktree. Scripts see each as a variable of the same name. */
export type Layout = {
  run: string;
  clone: string;
  worktree: string;
  branch: string;
  ref: string;
  /** The clone's git directory. */
  common: string;
  /** Git's record of the linked worktree. */
  admin: string;
  root: string;
  store: string;
  layers: string;
  /** Out of every sandbox's reach: the lock, the launchers and the pointer. */
  control: string;
  /** Shown in place of the worktree's `.git`. Written last, so it also says that the store is whole. */
  pointer: string;
  /** Prefix of the refs that crew keeps while the worktree exists. */
  marks: string;
  diverged: string;
};

export const RESCUE_REFS = "refs/crew";

export function layoutOf(stateDir: string, { run, clone, gitDir, path, branch }: Worktree): Layout {
  const { root, gitStore, control, layers } = runPaths(stateDir, run);
  const common = gitDir ?? `${clone}/.git`;
  return {
    run,
    clone,
    worktree: path,
    branch,
    ref: `refs/heads/${branch}`,
    common,
    admin: `${common}/worktrees/crew-${run}`,
    root,
    store: gitStore,
    layers,
    control: `${control}/git`,
    pointer: `${control}/git/pointer`,
    marks: `refs/crew-runs/${run}`,
    diverged: `${RESCUE_REFS}/${run}/diverged`,
  };
}

/** User names such as `CORP\jo smith` are not valid in a ref. */
export function branchName(prefix: string, run: string): string {
  const valid = prefix.replace(/[^\p{L}\p{N}_.-]+|\.{2,}/gu, "-").replace(/^[.-]+|-+$/g, "");
  return `${valid || "crew"}-${run}`;
}

function storeAccess({ worktree, common, admin, store, pointer, layers }: Layout): PathAccess {
  return {
    readable: [`${common}/objects`, `${common}/lfs/objects`],
    writable: [worktree, store, `${admin}/modules`],
    overlays: [{ source: pointer, target: `${worktree}/.git` }],
    protected: [],
    layers: { directory: layers, worktree, writable: false },
  };
}

function sharedAccess({ worktree, common, admin }: Layout): PathAccess {
  const ofClone = [
    "hooks",
    "config",
    "config.worktree",
    "commondir",
    "info",
    "objects/info",
    "modules",
    "HEAD",
    "index",
  ];
  const ofWorktree = ["commondir", "gitdir", "config.worktree", "crew-state"];
  return {
    readable: [`${common}/worktrees`],
    writable: [worktree, common, admin],
    overlays: [],
    protected: [
      `${worktree}/.git`,
      ...ofClone.map((name) => `${common}/${name}`),
      ...ofWorktree.map((name) => `${admin}/${name}`),
    ],
  };
}

export function pathAccess(layout: Layout, canMount: boolean, mode: "write" | "read"): PathAccess {
  const access = canMount ? storeAccess(layout) : sharedAccess(layout);
  return mode === "write" ? access : { ...access, readable: [...access.readable, ...access.writable], writable: [] };
}
