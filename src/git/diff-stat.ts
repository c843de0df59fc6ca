import type { FileStat } from "../domain/branches.ts";
import { type Clone, gitLines } from "./outgoing/git-stream.ts";

const NUMSTAT = [
  "diff-tree",
  "-r",
  "-M",
  "--numstat",
  "-z",
  "--no-ext-diff",
  "--no-textconv",
  "--ignore-submodules=none",
];

export async function readDiffStat(clone: Clone, from: string, commit: string): Promise<FileStat[]> {
  const fields = (await gitLines(clone, [...NUMSTAT, from, commit, "--"])).join("\n").split("\0");
  const files: FileStat[] = [];
  for (let index = 0; index < fields.length - 1; index++) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(fields[index] ?? "") ?? [];
    // A renamed file's two names follow in fields of their own.
    const names = path ? { path } : { renamedFrom: fields[++index], path: fields[++index] ?? "" };
    files.push({ ...names, added: Number(added) || 0, removed: Number(removed) || 0, binary: added === "-" });
  }
  return files;
}
