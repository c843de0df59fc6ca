import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { listIfPresent, replaceFile } from "../os/files.ts";
import { stampOf } from "./stamp.ts";

/** Without what a file manager leaves, such as `.DS_Store`. */
function foldersIn(directory: string): string[] {
  return listIfPresent(directory).filter((name) => !name.startsWith("."));
}

/** An active run that has kept files is among them. */
export function historyNames(stateDir: string): string[] {
  return foldersIn(join(stateDir, "history"));
}

/** Differs once a name has come or gone. */
export function namesStamp(stateDir: string): string {
  return stampOf(join(stateDir, "history")) ?? "";
}

/** Where the records of a name's finished runs are, or will be. Oldest first. */
export function recordPaths(stateDir: string, name: string): string[] {
  const directory = join(stateDir, "history", name);
  return foldersIn(directory)
    .sort()
    .map((created) => join(directory, created, "run.json"));
}

/** The names with a run that was put away at `since` or later, told from their folders without reading a record. */
export function namesFinishedSince(stateDir: string, since: number): string[] {
  return historyNames(stateDir).filter((name) =>
    recordPaths(stateDir, name).some((path) => statSync(dirname(path)).mtimeMs >= since),
  );
}

/** A name's second run adds nothing to the list of names, so this tells readers of that list to look deeper. */
export function noteReopened(stateDir: string): void {
  replaceFile(join(stateDir, "history.reopened"), "");
}

/** Differs after each `noteReopened`. */
export function reopenedStamp(stateDir: string): string {
  return stampOf(join(stateDir, "history.reopened")) ?? "";
}
