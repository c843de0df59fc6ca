import { randomUUID } from "node:crypto";
import { closeSync, fsyncSync, lstatSync, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { CrewError } from "../../domain/errors.ts";
import type { Environment, Host } from "../../domain/host.ts";
import { deleting } from "../../os/disk.ts";
import { describeFailure } from "../../os/exec.ts";
import { quote } from "../../os/shell.ts";
import { joinPaths, onDisk, parentOf, type RawPath } from "../kept-paths.ts";
import type { Layout } from "../layout.ts";
import { gitScript, LONG_TIMEOUT_MS } from "../script.ts";
import type { ListedFile } from "./listing.ts";
import type { Piece } from "./select.ts";
import copyOut from "./sh/copy-out.sh";

/** How this machine reaches a runner's files. */
export interface RunnerAccess {
  local: Host;
  /** Holds the GIT_SSH_COMMAND that runs a command there. */
  environment(clone: string): Promise<Environment>;
}

function syncDirectory(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** All of them or none: false, with everything back in place, when one cannot be renamed, as across file systems. */
export function renameAll(from: string, paths: readonly RawPath[], directory: string): boolean {
  const moved: RawPath[] = [];
  try {
    for (const path of paths) {
      mkdirSync(onDisk(directory, parentOf(path)), { recursive: true });
      renameSync(onDisk(from, path), onDisk(directory, path));
      moved.push(path);
    }
    for (const each of [directory, dirname(directory)]) syncDirectory(each);
    return true;
  } catch {
    for (const path of moved) renameSync(onDisk(directory, path), onDisk(from, path));
    rmSync(directory, { recursive: true, force: true });
    return false;
  }
}

function hasArrived(draft: string, { path, type, size }: ListedFile): boolean {
  const stats = lstatSync(onDisk(draft, path), { throwIfNoEntry: false });
  return type === "-" ? stats?.size === size : type !== "l" || stats !== undefined;
}

/** Leaves the originals, and gives the copy its name only once all of it is on disk. */
export async function copyAll(
  { host, runnerAccess }: { host: Host; runnerAccess?: RunnerAccess },
  { worktree, clone, control }: Layout,
  pieces: readonly Piece[],
  directory: string,
): Promise<void> {
  const local = runnerAccess?.local ?? host;
  const draft = `${directory}.partial`;
  const [list, packed] = [`${control}/to-pack`, `${control}/packed-${randomUUID()}`];
  const long = { timeoutMs: LONG_TIMEOUT_MS };
  const dropDraft = (): Promise<unknown> => local.exec(deleting([draft]), long);
  const tar = `env COPYFILE_DISABLE=1 tar -cf - --null -T ${quote(list)}`;
  const pack = `cd ${quote(worktree)} && ${tar} && touch ${quote(packed)}`;
  const command = gitScript(copyOut, { pack, draft, on_runner: runnerAccess !== undefined });
  const content = joinPaths(pieces.map(({ path }) => `./${path}`));
  try {
    await Promise.all([host.write([{ path: list, content }]), dropDraft()]);
    // A runner's writes may still be on their way, and this call waits for them.
    await host.exec({ argv: ["true"] });
    const result = await local.exec(
      { ...command, env: { ...command.env, ...(await runnerAccess?.environment(clone)) } },
      long,
    );
    const isPacked = (await host.read(packed)) !== undefined;
    if (
      result.exitCode !== 0 ||
      !isPacked ||
      !pieces.every(({ files }) => files.every((file) => hasArrived(draft, file)))
    ) {
      const cause = result.exitCode === 0 && result.stderr === "" ? "some did not arrive" : describeFailure(result);
      throw new CrewError(`Could not copy the ignored files of ${worktree} to ${directory}: ${cause}`);
    }
    renameSync(draft, directory);
  } catch (error) {
    await dropDraft();
    throw error;
  }
  syncDirectory(dirname(directory));
}
