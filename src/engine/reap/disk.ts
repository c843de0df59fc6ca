import type { Host } from "../../model/host.ts";
import { execOrThrow } from "../../os/exec.ts";
import { shellCommand } from "../../os/shell.ts";
import { LONG_TIMEOUT_MS } from "../../worktree/script.ts";

const KILOBYTES = `unset BLOCKSIZE BLOCK_SIZE LS_BLOCK_SIZE
find "$@" \\( -type d -o -links 1 \\) -exec ls -dskq {} + 2>/dev/null | awk '{ sum += $1 } END { printf "%.0f", sum }'`;

// Only directories are made writable: files may be hard links. A deletion in the background may be at work too.
const DELETE = `rm -rf "$@" 2>/dev/null && exit
find "$@" -type d ! -perm -700 -exec chmod u+rwx {} \\; 2>/dev/null
rm -rf "$@"`;

/** What deleting these would free. A file with other hard links, as in pnpm's store, frees nothing. */
export async function bytesHeld(host: Host, paths: readonly string[]): Promise<number> {
  if (paths.length === 0) return 0;
  const { stdout } = await host.exec(shellCommand(KILOBYTES, ...paths), { timeoutMs: LONG_TIMEOUT_MS });
  return Number(stdout) * 1024 || 0;
}

export async function deleteAll(host: Host, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  await execOrThrow(host, shellCommand(DELETE, ...paths), "Could not delete", { timeoutMs: LONG_TIMEOUT_MS });
}
