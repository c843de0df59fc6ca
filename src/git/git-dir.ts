import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { unlessThrown } from "../os/files.ts";

/** The git directory of a clone on this machine, when its `.git` is a file that points there, as to `.bare`. */
export function pointedGitDir(clone: string): string | undefined {
  const target = /^gitdir: (.+)/.exec(unlessThrown(() => readFileSync(`${clone}/.git`, "utf8")) ?? "")?.[1];
  return target && resolve(clone, target.trimEnd());
}

/** For a clone on this machine. */
export function gitDirOf(clone: string): string {
  return pointedGitDir(clone) ?? `${clone}/.git`;
}
