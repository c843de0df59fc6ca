import { lstatSync } from "node:fs";
import { basename } from "node:path";
import { explain } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import { followersOf, kindOf, restoreRescue } from "../../git/rescues.ts";
import { type Crew, cloneOf } from "../crew.ts";
import { copyKept } from "./copy-kept.ts";
import type { KeptFiles, SavedRef, SavedWork } from "./saved.ts";

/** One new folder. Saved work that does not follow from other saved work gets one of its own. */
export interface Restored {
  folder: string;
  /** What is checked out there, then the saved commits that lead to it. None when only files were kept. */
  refs: SavedRef[];
  branch?: string;
  /** The kept ignored files that are now there. */
  files: string[];
  /** Kept files whose place is taken, by their full paths. */
  notCopied: string[];
  /** Something is already there, and was not touched. */
  existed: boolean;
  error?: string;
}

const isThere = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** The fewest checkouts that hold all of the refs, which are of one repository. */
async function linesOfWork(host: Host, clone: string, refs: SavedRef[]): Promise<SavedRef[][]> {
  const commits = refs.filter((each) => kindOf(each.ref) === "commits");
  const followers = await followersOf(
    host,
    clone,
    commits.map(({ ref }) => ref),
  );
  const leadsTo = (one: SavedRef, other: SavedRef): boolean =>
    one !== other && kindOf(other.ref) !== "stash" && (followers.get(one.ref) ?? []).includes(other.ref);
  const tips = refs.filter((one) => !refs.some((other) => leadsTo(one, other) && !leadsTo(other, one)));
  // A stash is work set aside, so it comes after the work in hand.
  tips.sort((one, other) => Number(kindOf(one.ref) === "stash") - Number(kindOf(other.ref) === "stash"));
  return tips.map((tip) => [tip, ...commits.filter((each) => leadsTo(each, tip))]);
}

async function planFolders(crew: Crew, host: Host, work: SavedWork): Promise<Restored[]> {
  const at = (folder: string, refs: SavedRef[]): Restored => ({
    folder,
    refs,
    files: [],
    notCopied: [],
    existed: isThere(folder),
  });
  const folders: Restored[] = [];
  for (const repository of new Set(work.refs.map((each) => each.repository))) {
    const clone = cloneOf(crew, repository);
    const own = work.refs.filter((each) => each.repository === repository);
    for (const refs of await linesOfWork(host, clone, own)) {
      const id = basename(refs[0]?.ref ?? "").replace(/^\w+-(\w{7}).*/, "$1");
      folders.push(at(`${clone}-rescued-${work.run}-${id}`, refs));
    }
  }
  if (folders.length > 0) return folders;
  return [at(`${cloneOf(crew, work.repository ?? "crew")}-rescued-${work.run}-files`, [])];
}

async function fill(crew: Crew, host: Host, restored: Restored, kept: KeptFiles[]): Promise<void> {
  const { folder, refs } = restored;
  const [tip] = refs;
  if (tip !== undefined) restored.branch = await restoreRescue(host, cloneOf(crew, tip.repository), tip.ref, folder);
  for (const { directory } of kept) {
    const { files, notCopied } = await copyKept(directory, folder);
    restored.files = restored.files.concat(files);
    restored.notCopied = restored.notCopied.concat(notCopied);
  }
}

/** Only ever makes new folders and branches. What was saved stays saved. */
export async function restoreWork(crew: Crew, host: Host, work: SavedWork, dryRun: boolean): Promise<Restored[]> {
  const folders = await planFolders(crew, host, work);
  const homeOf = (kept: KeptFiles): Restored | undefined =>
    folders.find(({ refs }) => kept.refs.includes(refs[0]?.ref ?? "")) ?? folders[0];
  // One at a time: `git worktree add` fails when it meets another's half-written record.
  for (const restored of folders.filter(({ existed }) => !existed)) {
    const kept = work.kept.filter((each) => homeOf(each) === restored);
    if (dryRun) restored.files = [...new Set(kept.flatMap(({ files }) => files))];
    else {
      await fill(crew, host, restored, kept).catch((error: unknown) => {
        restored.error = explain(error);
      });
    }
  }
  return folders;
}
