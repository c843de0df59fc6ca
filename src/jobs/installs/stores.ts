import { posix } from "node:path";
import type { Check } from "../../domain/check.ts";
import type { Command, Host } from "../../domain/host.ts";
import type { Sandbox } from "../../domain/sandbox.ts";
import { answers, LONG_TIMEOUT_MS, outputOf } from "../../git/script.ts";
import { scriptCommand } from "../../os/shell.ts";
import check from "./sh/check.sh";
import tidy from "./sh/tidy.sh";

const WAYS: Record<string, string> = {
  clones: "copy-on-write clones",
  links: "hard links, under an overlay in each sandbox",
};

/** `installs` holds the shared stores, or is a link to `beside`, which lies with the worktrees. */
export function storePaths(host: Host, worktreeParent: string): { installs: string; beside: string } {
  return { installs: `${host.stateDir}/installs`, beside: posix.join(worktreeParent, ".crew-installs") };
}

/** Without a limit, it frees all that no run uses. */
export function tidyCommand(host: Host, megabytes: number | undefined, dryRun = false): Command {
  return scriptCommand(tidy, {
    installs: storePaths(host, "").installs,
    work: `${host.stateDir}/work`,
    limit: megabytes === undefined ? -1 : Math.floor(megabytes * 1024),
    dry_run: dryRun,
    idle: megabytes !== undefined,
  });
}

/** Removes the shared installs and caches that no run uses, and gives them. */
export async function freeStores(host: Host, dryRun: boolean): Promise<{ path: string; bytes: number }[]> {
  const result = await host.exec(tidyCommand(host, undefined, dryRun), { timeoutMs: LONG_TIMEOUT_MS });
  return answers(outputOf(result, "Could not free the shared installs"), "freed").map((line) => {
    const [kilobytes, ...path] = line.split(" ");
    return { path: path.join(" "), bytes: Number(kilobytes) * 1024 };
  });
}

/** Tries how a worktree under `worktreeParent` would get a shared install. */
export async function checkStores(
  host: Host,
  { canMount }: Pick<Sandbox, "canMount">,
  worktreeParent: string,
  megabytes: number,
): Promise<Check> {
  const name = "installs";
  if (megabytes === 0) return { name, result: "pass", detail: "not shared, since installs.maximumMegabytes is 0" };
  const result = await host.exec(scriptCommand(check, { ...storePaths(host, worktreeParent), can_mount: canMount }));
  const way = WAYS[answers(outputOf(result, "Could not try how installs can be shared"), "way")[0] ?? ""];
  if (way !== undefined) return { name, result: "pass", detail: `shared by ${way}` };
  const better = `clones need APFS, btrfs or XFS${canMount ? "; overlays need bubblewrap 0.11 and Linux 5.11" : ""}`;
  return { name, result: "pass", detail: `made once, then a private copy for each worktree (${better})` };
}
