import { type Check, trying } from "../../domain/check.ts";
import type { GitConfig } from "../../domain/config.ts";
import type { Host } from "../../domain/host.ts";
import { gitScript, outputOf } from "../../git/script.ts";
import { trySigning } from "../../git/signing.ts";
import { describeFailure } from "../../os/exec.ts";
import DRY_PUSH from "./sh/dry-push.sh";
import HAS_REMOTE from "./sh/has-remote.sh";

const INSTALL_GIT = "Install git 2.38 or later with your package manager (apt, dnf or brew).";
/** Minor versions of git 2: for settings passed in variables, and for `merge-tree --write-tree`. */
const OLDEST_USABLE = 31;
const OLDEST_COMPLETE = 38;

export async function checkGitVersion(host: Host): Promise<Check> {
  const name = "git";
  const result = await host.exec({ argv: ["git", "--version"] });
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(result.stdout) ?? [];
  if (version === undefined) {
    const detail = result.exitCode === 127 ? "not installed" : describeFailure(result);
    return { name, result: "fail", detail, remedy: INSTALL_GIT };
  }
  const isBefore = (wanted: number): boolean => Number(major) < 2 || (major === "2" && Number(minor) < wanted);
  if (isBefore(OLDEST_USABLE)) return { name, result: "fail", detail: `${version} is too old`, remedy: INSTALL_GIT };
  if (!isBefore(OLDEST_COMPLETE)) return { name, result: "pass", detail: version };
  return { name, result: "warn", detail: `${version} cannot tell whether two runs conflict`, remedy: INSTALL_GIT };
}

/** `Name <address>` as git would commit in this folder, unless git would have to guess it. */
export async function gitIdentity(host: Host, cwd: string): Promise<string | undefined> {
  const { stdout } = await host.exec({
    argv: ["git", "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"],
    cwd,
  });
  return /^.*>/.exec(stdout)?.[0];
}

export async function checkGitIdentity(host: Host, folders: readonly string[]): Promise<Check> {
  const name = "git identity";
  const identities = await Promise.all(folders.map((folder) => gitIdentity(host, folder)));
  const lacking = folders.filter((_, index) => identities[index] === undefined);
  if (lacking.length === 0) return { name, result: "pass", detail: [...new Set(identities)].join(", ") };
  for (const cwd of lacking) {
    const result = await host.exec({ argv: ["git", "config", "--list"], cwd });
    const remedy = `Make "git config --list" work in ${cwd}.`;
    if (result.exitCode !== 0) return { name, result: "fail", detail: describeFailure(result), remedy };
  }
  const where = lacking.length < folders.length ? ` in ${lacking.join(", ")}` : "";
  return {
    name,
    result: "fail",
    detail: `git has no name and address for agents' commits${where}`,
    remedy: 'Run: git config --global user.name "Your Name" && git config --global user.email you@example.com',
  };
}

/** Rejects unless there is a full clone with that remote. Uses no network. */
export async function requireClone(host: Host, clone: string, remote: string): Promise<void> {
  outputOf(await host.exec(gitScript(HAS_REMOTE, { clone, remote })), `Could not read ${clone}`);
}

export async function checkPush(
  host: Host,
  { fetchTimeoutSeconds }: GitConfig,
  { repository, clone, remote, commit }: Record<"repository" | "clone" | "remote" | "commit", string>,
): Promise<Check> {
  const name = `push to ${repository}`;
  const command = gitScript(DRY_PUSH, { clone, remote, commit });
  const result = await host.exec(command, { timeoutMs: fetchTimeoutSeconds * 1000 });
  if (result.exitCode === 0) return { name, result: "pass", detail: `${remote} accepts a dry run` };
  return {
    name,
    result: "fail",
    detail: describeFailure(result),
    remedy: `Make "git push ${remote}" work in ${clone} without asking for anything (for GitHub: \`gh auth setup-git\`), or set delivery to "branch".`,
  };
}

/** Nothing when git is not set to sign. */
export function checkSigning(host: Host, repository: string, clone: string): Promise<Check[]> {
  const name = `signing in ${repository}`;
  return trying(name, async () => {
    const format = await trySigning(host, clone);
    return format ? [{ name, result: "pass" as const, detail: `commits are signed at delivery (${format})` }] : [];
  });
}
