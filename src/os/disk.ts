import type { Command, Host } from "../domain/host.ts";
import { execOrThrow } from "./exec.ts";
import kilobytesHeld from "./sh/bytes-held.sh";
import deletion from "./sh/delete.sh";
import freeDisk from "./sh/free-disk.sh";
import { scriptCommand, shellCommand } from "./shell.ts";

/** Checking out, saving or deleting a very large tree takes minutes. */
export const LONG_TIMEOUT_MS = 30 * 60_000;

/** A path whose disk does not answer is left out. */
export async function freeDisks(host: Host, paths: readonly string[]): Promise<{ path: string; megabytes: number }[]> {
  const lines = (await host.exec(scriptCommand(freeDisk, {}, ...paths))).stdout.split("\n");
  return paths.flatMap((path, index) => (lines[index] ? { path, megabytes: Number(lines[index]) } : []));
}

/** What deleting these would free. A file with other hard links, as in pnpm's store, frees nothing. */
export async function bytesHeld(host: Host, paths: readonly string[]): Promise<number> {
  if (paths.length === 0) return 0;
  const { stdout } = await host.exec(scriptCommand(kilobytesHeld, {}, ...paths), { timeoutMs: LONG_TIMEOUT_MS });
  return Number(stdout) * 1024 || 0;
}

export const deleting = (paths: readonly string[]): Command => shellCommand(`${deletion.text}delete "$@"`, ...paths);

export async function deleteAll(host: Host, paths: readonly string[]): Promise<void> {
  if (paths.length > 0) await execOrThrow(host, deleting(paths), "Could not delete", { timeoutMs: LONG_TIMEOUT_MS });
}
