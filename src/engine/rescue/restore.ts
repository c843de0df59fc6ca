import { lstatSync } from "node:fs";
import { basename } from "node:path";
import { explain } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import { answers, hostScript, LONG_TIMEOUT_MS, outputOf, sh } from "../../git/script.ts";
import type { Crew } from "../crew.ts";
import { copyKept } from "./copy-kept.ts";
import { cloneOf, type KeptFiles, type SavedRef, type SavedWork } from "./saved.ts";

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

/** For each saved commit, the other saved refs that it leads to. */
const FOLLOWERS = sh`for ref; do in_clone for-each-ref --contains "$ref" --format="$ref %(refname)" "\${ref%/*}" || exit; done`;

// Edits are a commit of all the files, whose parents are the last real commit and the index. The folder is made
// first, so that undoing can only ever delete a folder of this script's own.
const CHECK_OUT = sh`
there() { git -C "$folder" "$@"; }
mkdir "$folder" || exit
number=1 branch=$name start=$ref
while in_clone rev-parse -q --verify "refs/heads/$branch" >/dev/null; do number=$((number + 1)) branch=$name-$number; done
[ "$kind" = stash ] && start=$ref^1
git -C "$clone" worktree add -q --force --detach "$folder" "$start" && case $kind in
  edits) there reset -q --soft "$ref^1" && there read-tree "$ref^2" ;;
  stash) there stash apply -q --index "$ref" ;;
esac && there branch "$branch" && there symbolic-ref HEAD "refs/heads/$branch" && say "branch $branch" && exit
git -C "$clone" worktree remove --force "$folder" 2>/dev/null || rm -rf "$folder"
exit 1`;

const kindOf = ({ ref }: SavedRef): string => /\/(edits|stash)-\w+$/.exec(ref)?.[1] ?? "commits";
const isThere = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** The fewest checkouts that hold all of the refs, which are of one repository. */
async function linesOfWork(host: Host, clone: string, refs: SavedRef[]): Promise<SavedRef[][]> {
  const commits = refs.filter((each) => kindOf(each) === "commits");
  const result = await host.exec(hostScript({ clone }, FOLLOWERS, ...commits.map(({ ref }) => ref)));
  const output = outputOf(result, `Could not read what was saved in ${clone}`);
  const leadsTo = (one: SavedRef, other: SavedRef): boolean =>
    one !== other && kindOf(other) !== "stash" && answers(output, one.ref).includes(other.ref);
  const tips = refs.filter((one) => !refs.some((other) => leadsTo(one, other) && !leadsTo(other, one)));
  // A stash is work set aside, so it comes after the work in hand.
  tips.sort((one, other) => Number(kindOf(one) === "stash") - Number(kindOf(other) === "stash"));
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
  if (tip !== undefined) {
    const clone = cloneOf(crew, tip.repository);
    const variables = { clone, folder, ref: tip.ref, kind: kindOf(tip), name: folder.slice(clone.length + 1) };
    const result = await host.exec(hostScript(variables, CHECK_OUT), { timeoutMs: LONG_TIMEOUT_MS });
    [restored.branch] = answers(outputOf(result, `Could not check out ${tip.ref}`), "branch");
  }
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
