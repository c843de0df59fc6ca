import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gitDirOf } from "../../git/git-dir.ts";
import { unlessThrown } from "../../os/files.ts";
import { groupBy } from "../../os/group.ts";
import { isClone, nameInAddress } from "../repos/clones.ts";

/** A home folder can hold millions, and a person is waiting. */
const MAX_FOLDERS = 20_000;
/** Large and without clones, or guarded by a permission dialog on macOS. */
const SKIPPED = /^(\..*|node_modules|Library|Applications|Desktop|Documents|Downloads|Movies|Music|Pictures|snap)$/;

function foldersIn(folder: string): string[] {
  return (unlessThrown(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => (entry.isDirectory() || entry.isSymbolicLink()) && !SKIPPED.test(entry.name))
    .map((entry) => join(folder, entry.name));
}

/** The clones at most `depth` folders below `root`, the nearest first. */
export function findClones(root: string, depth: number): string[] {
  const clones: string[] = [];
  let others = [root];
  for (let level = 0; level < depth; level++) {
    const folders = others.flatMap(foldersIn).slice(0, MAX_FOLDERS);
    others = [];
    for (const folder of folders) (isClone(folder) ? clones : others).push(folder);
  }
  return clones;
}

function ownerOf(clone: string): string | undefined {
  const config = unlessThrown(() => readFileSync(join(gitDirOf(clone), "config"), "utf8"));
  return config === undefined ? undefined : dirname(nameInAddress(/^\s*url\s*=\s*(\S+)/m.exec(config)?.[1] ?? ""));
}

/** The folder that a clone is kept in: above its owner's, where clones are laid out as `owner/repo`. */
export function projectDirOf(clone: string): string {
  const parent = dirname(clone);
  return basename(parent).toLowerCase() === ownerOf(clone)?.toLowerCase() ? dirname(parent) : parent;
}

export function busiestProjectDir(clones: readonly string[]): string | undefined {
  return [...groupBy(clones, projectDirOf)].sort((one, other) => other[1].length - one[1].length)[0]?.[0];
}
