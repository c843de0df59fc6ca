import type { Host } from "../../domain/host.ts";
import { LONG_TIMEOUT_MS } from "../../git/script.ts";
import { DELETE_FUNCTIONS } from "../../git/scripts/delete.ts";
import { execOrThrow } from "../../os/exec.ts";
import { shellCommand } from "../../os/shell.ts";

const KILOBYTES = `unset BLOCKSIZE BLOCK_SIZE LS_BLOCK_SIZE
find "$@" \\( -type d -o -links 1 \\) -exec ls -dskq {} + 2>/dev/null | awk '{ sum += $1 } END { printf "%.0f", sum }'`;

/** What deleting these would free. A file with other hard links, as in pnpm's store, frees nothing. */
export async function bytesHeld(host: Host, paths: readonly string[]): Promise<number> {
  if (paths.length === 0) return 0;
  const { stdout } = await host.exec(shellCommand(KILOBYTES, ...paths), { timeoutMs: LONG_TIMEOUT_MS });
  return Number(stdout) * 1024 || 0;
}

export async function deleteAll(host: Host, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  await execOrThrow(host, shellCommand(`${DELETE_FUNCTIONS}delete "$@"`, ...paths), "Could not delete", {
    timeoutMs: LONG_TIMEOUT_MS,
  });
}
