import { lstatSync, readdirSync, type Stats } from "node:fs";

/** A path within a worktree, one character to a byte (latin1), since a file's name need not be UTF-8. */
export type RawPath = string;

export interface FileOnDisk {
  path: RawPath;
  stats: Stats;
}

export function onDisk(directory: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${directory}/`), Buffer.from(path, "latin1")]);
}

export function displayed(path: RawPath): string {
  return Buffer.from(path, "latin1").toString();
}

/** Empty for a path at the top. */
export function parentOf(path: RawPath): RawPath {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** From the nearest upwards, without the top. */
export function* ancestorsOf(path: RawPath): Generator<RawPath> {
  for (let parent = parentOf(path); parent !== ""; parent = parentOf(parent)) yield parent;
}

export function joinPaths(paths: readonly RawPath[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
}

export function splitPaths(bytes: Buffer): RawPath[] {
  return bytes.toString("latin1").split("\0").slice(0, -1);
}

/** Each directory comes before what it holds. No link is followed. */
export function* walk(directory: string, under: RawPath = ""): Generator<FileOnDisk> {
  for (const name of readdirSync(onDisk(directory, under), "latin1").sort()) {
    const path = under === "" ? name : `${under}/${name}`;
    const stats = lstatSync(onDisk(directory, path));
    yield { path, stats };
    if (stats.isDirectory()) yield* walk(directory, path);
  }
}

/** Beside a directory of kept files: the names of all of them, for people to read. */
export const fullListOf = (directory: string): string => `${directory}.txt`;

/** Beside a directory of kept files: the bulky ones, as `joinPaths` gives them. */
export const bulkyListOf = (directory: string): string => `${directory}.bulky`;
