import { groupBy } from "../../os/group.ts";
import { ancestorsOf, type RawPath } from "../kept-paths.ts";
import { isAsMade, type ListedFile } from "./listing.ts";

/** Usual names of dependency, build and cache directories. A name never decides whether a file is kept. */
export const GENERATED = (
  "node_modules bower_components .pnpm-store .yarn .venv venv .tox __pycache__ .mypy_cache .pytest_cache .ruff_cache " +
  "target dist build coverage vendor Pods .build .gradle .next .nuxt .svelte-kit .turbo .cache .parcel-cache .terraform"
).split(" ");

/** Those that hold nothing but what a package manager puts there. */
export const DEPENDENCY_FOLDERS = ["node_modules", ".venv", "venv", "vendor", "deps", "Pods"];

const MAX_SMALL_FILE_BYTES = 10 * 1024 * 1024;
const MAX_SMALL_TOTAL_BYTES = 50 * 1024 * 1024;
const MAX_SMALL_FILES = 1000;

/** A file, or a directory that holds nothing but files to keep, and so moves with one rename. */
export interface Piece {
  path: RawPath;
  files: ListedFile[];
}

const generated = new Set(GENERATED);
const depth = (path: RawPath): number => path.split("/").length;
const gitDirectoryOf = (path: RawPath): RawPath | undefined => /^.*?\/\.git\//s.exec(path)?.[0];

export const isGenerated = (path: RawPath): boolean => path.split("/").some((part) => generated.has(part));
export const bytesOf = (files: readonly ListedFile[]): number => files.reduce((sum, { size }) => sum + size, 0);

/** What neither git nor an install step accounts for. Pipes and sockets hold nothing. */
export function unaccounted(
  all: readonly ListedFile[],
  inGit: ReadonlySet<RawPath>,
  installed: ReadonlyMap<RawPath, ListedFile>,
): ListedFile[] {
  const isOwn = (file: ListedFile): boolean =>
    "-l".includes(file.type) && !inGit.has(file.path) && !isAsMade(file, installed.get(file.path));
  // Part of a nested repository's git directory is of no use.
  const repositories = new Set(all.filter(isOwn).flatMap(({ path }) => gitDirectoryOf(path) ?? []));
  return all.filter((file) => isOwn(file) || repositories.has(gitDirectoryOf(file.path) ?? ""));
}

/** Those that may go if the clone has the same. */
export function comparable(files: readonly ListedFile[]): ListedFile[] {
  return files.filter(({ path, type }) => type === "-" && gitDirectoryOf(path) === undefined);
}

/** The fewest pieces that hold all of `kept` and no other file. The smallest and nearest the top come first. */
export function piecesOf(all: readonly ListedFile[], kept: readonly ListedFile[]): Piece[] {
  const keeping = new Set(kept);
  const mixed = new Set<RawPath>();
  for (const { path } of all.filter((file) => !keeping.has(file) && "-l".includes(file.type))) {
    for (const parent of ancestorsOf(path)) {
      if (mixed.has(parent)) break;
      mixed.add(parent);
    }
  }
  const pieces = groupBy(kept, ({ path }) => [...ancestorsOf(path)].findLast((parent) => !mixed.has(parent)) ?? path);
  const nearestFirst = (one: { path: RawPath }, other: { path: RawPath }): number =>
    depth(one.path) - depth(other.path) || (one.path < other.path ? -1 : 1);
  return [...pieces]
    .map(([path, files]) => ({ path, files: files.sort(nearestFirst) }))
    .sort(
      (one, other) =>
        Number(isGenerated(one.path)) - Number(isGenerated(other.path)) ||
        one.files.length - other.files.length ||
        nearestFirst(one, other),
    );
}

/** What does not fit in the allowance that is kept for good. A generated directory fits whole or not at all. */
export function bulkyOf(pieces: readonly Piece[]): ListedFile[] {
  let [count, bytes] = [0, 0];
  const fits = (files: readonly ListedFile[]): boolean =>
    count + files.length <= MAX_SMALL_FILES && bytes + bytesOf(files) <= MAX_SMALL_TOTAL_BYTES;
  const isSmall = ({ size }: ListedFile): boolean => size <= MAX_SMALL_FILE_BYTES;
  return pieces.flatMap(({ path, files }) => {
    if (isGenerated(path) && !fits(files.filter(isSmall))) return files;
    return files.filter((file) => {
      if (!isSmall(file) || !fits([file])) return true;
      count += 1;
      bytes += file.size;
      return false;
    });
  });
}
