import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { CrewError } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import { MAX_NAMED_FILES, type Removal } from "../../domain/worktree.ts";
import { describeFailure } from "../../os/exec.ts";
import { replaceFile } from "../../os/files.ts";
import { scriptCommand } from "../../os/shell.ts";
import { oneLine } from "../../os/text.ts";
import { bulkyListOf, displayed, fullListOf, joinPaths, splitPaths } from "../kept-paths.ts";
import type { Layout } from "../layout.ts";
import { answers, gitScript, LONG_TIMEOUT_MS, outputOf } from "../script.ts";
import { installedFiles, type ListedFile, parseListings } from "./listing.ts";
import { copyAll, type RunnerAccess, renameAll } from "./move.ts";
import { bulkyOf, bytesOf, comparable, isGenerated, type Piece, piecesOf, unaccounted } from "./select.ts";
import compare from "./sh/compare.sh";
import listLeftovers from "./sh/list.sh";

/** A generated directory with more is moved whole: reading it twice to compare it would take far longer. */
const MAX_COMPARED_FILES = 5000;

async function sameAsClone(host: Host, layout: Layout, pieces: Piece[]): Promise<Set<ListedFile | undefined>> {
  const files = pieces.flatMap(({ path, files }) =>
    isGenerated(path) && files.length > MAX_COMPARED_FILES ? [] : comparable(files),
  );
  if (files.length === 0) return new Set();
  const input = joinPaths(files.map(({ path }, index) => `${index} ${path}`));
  const argv = ["xargs", "-0", "-n", "200", ...scriptCommand(compare, layout).argv];
  const result = await host.exec({ argv, cwd: "/" }, { input, timeoutMs: LONG_TIMEOUT_MS });
  const output = outputOf(result, `Could not compare ${layout.worktree} with the clone`);
  return new Set(answers(output, "same").map((index) => files[Number(index)]));
}

async function findLeftovers(host: Host, layout: Layout): Promise<Piece[]> {
  const failure = `Could not list the files in ${layout.worktree}`;
  const result = await host.exec(gitScript(listLeftovers, layout), { timeoutMs: LONG_TIMEOUT_MS });
  const blocks = outputOf(result, failure).split("-");
  const block = (index: number): Buffer => Buffer.from(blocks[index] ?? "", "base64");
  const [listing] = block(1).length > 0 ? parseListings(gunzipSync(block(1)).toString("latin1")) : [];
  if (listing?.word !== "now") throw new CrewError(`${failure}: ${describeFailure({ ...result, stdout: "" })}`);
  const own = unaccounted(listing.files, new Set(splitPaths(gunzipSync(block(0)))), installedFiles(block(2)));
  const copies = await sameAsClone(host, layout, piecesOf(listing.files, own));
  const kept = own.filter((file) => !copies.has(file));
  return piecesOf(listing.files, kept);
}

/** What an earlier cleanup kept stays as it is. */
function freeName(keepDir: string): string {
  let directory = keepDir;
  for (let number = 2; existsSync(directory); number += 1) directory = `${keepDir}-${number}`;
  return directory;
}

/**
 * Moves aside every file that is not saved in git, unless an install step made it or the clone has the same.
 * When this rejects, the worktree still has them.
 */
export async function keepLeftovers(
  { host, runnerAccess }: { host: Host; runnerAccess?: RunnerAccess },
  layout: Layout,
  keepDir: string,
): Promise<Pick<Removal, "keptFiles" | "kept">> {
  const pieces = await findLeftovers(host, layout);
  if (pieces.length === 0) return { keptFiles: [] };
  const directory = freeName(keepDir);
  const files = pieces.flatMap((piece) => piece.files);
  const bulky = bulkyOf(pieces);
  const [list, bulkyList] = [fullListOf(directory), bulkyListOf(directory)];
  const paths = pieces.map(({ path }) => path);
  try {
    replaceFile(list, files.map(({ path }) => `${oneLine(displayed(path))}\n`).join(""));
    if (bulky.length > 0) replaceFile(bulkyList, joinPaths(bulky.map(({ path }) => path)), { durable: true });
    if (runnerAccess || !renameAll(layout.worktree, paths, directory))
      await copyAll({ host, runnerAccess }, layout, pieces, directory);
  } catch (error) {
    for (const path of [list, bulkyList]) rmSync(path, { force: true });
    throw error;
  }
  const totals = (some: ListedFile[]): { fileCount: number; bytes: number } => ({
    fileCount: some.length,
    bytes: bytesOf(some),
  });
  return {
    keptFiles: files.slice(0, MAX_NAMED_FILES).map(({ path }) => join(directory, displayed(path))),
    kept: [{ directory, list, ...totals(files), bulky: bulky.length > 0 ? totals(bulky) : undefined }],
  };
}
