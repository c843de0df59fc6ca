import type { BaseRef, Branches, PushRequest } from "../model/branches.ts";
import type { Command, Host } from "../model/host.ts";
import type { Change } from "../model/round.ts";
import { execOrThrow } from "../os/exec.ts";
import { shellCommand } from "../os/shell.ts";
import { readDiff } from "./outgoing/diff.ts";

const MOST_FILES = 5000;
const PUSH_TIMEOUT_MS = 10 * 60_000;

const CHANGE = `from=$(git merge-base "$1" "$2" $(git rev-parse --quiet --verify "$3")) || exit
printf '%s\\0' "$from"
exec git diff --name-only --no-renames --ignore-submodules=none -z "$from" "$1" --`;

/** Succeeds if all that the push of $1 would drop from $2 was committed by whoever committed $1. */
const DROPS_ONLY_OWN = `own=$(git log -1 --no-show-signature --format=%ce "$1" --) &&
  dropped=$(git log --no-show-signature --format=%ce --cherry-pick --right-only "$1...$2" --) || exit
[ -z "$dropped" ] || ! printf '%s\\n' "$dropped" | grep -qvxF -e "$own"`;

/** This is the pre-push hook's work, and hooks do not run. */
const PUSH_LFS = `[ -d .git/lfs/objects ] && git grep -q filter=lfs "$2" -- ':(glob)**/.gitattributes' || exit 0
exec git -c core.hooksPath=/dev/null lfs push "$1" "$2"`;

export function openBranches(host: Host, projectDir: string): Branches {
  const inClone = (repository: string, command: Command): Command => ({
    ...command,
    cwd: `${projectDir}/${repository}`,
    // Where the git directory is shared, an agent could have one commit shown in place of another.
    env: { GIT_TERMINAL_PROMPT: "0", GIT_NO_REPLACE_OBJECTS: "1" },
  });
  const git = (repository: string, ...args: string[]): Command => inClone(repository, { argv: ["git", ...args] });

  async function resolve(repository: string, revision: string): Promise<string | undefined> {
    const result = await host.exec(
      git(repository, "rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`),
    );
    return result.exitCode === 0 ? result.stdout.trim() : undefined;
  }

  async function change(repository: string, base: BaseRef, commit: string): Promise<Change> {
    const script = shellCommand(CHANGE, commit, base.commit, `refs/remotes/${base.remote}/${base.branch}`);
    const output = await execOrThrow(
      host,
      inClone(repository, script),
      `Could not compare the branch with ${base.branch}`,
    );
    const [from = "", ...files] = output.split("\0").slice(0, -1);
    return { from, commit, files: files.slice(0, MOST_FILES) };
  }

  async function push(repository: string, { remote, branch, commit, own }: PushRequest): Promise<"pushed" | "foreign"> {
    const ref = `refs/heads/${branch}`;
    const listed = await execOrThrow(host, git(repository, "ls-remote", remote, ref), `Could not reach ${remote}`);
    const tip =
      listed
        .split("\n")
        .find((line) => line.endsWith(`\t${ref}`))
        ?.split("\t")[0] ?? "";
    if (tip === commit) return "pushed";
    // A commit of this run may stand on someone else's that was pulled in.
    const mayReplace = own.includes(tip)
      ? inClone(repository, shellCommand(DROPS_ONLY_OWN, commit, tip))
      : git(repository, "merge-base", "--is-ancestor", tip, commit);
    if (tip !== "" && (await host.exec(mayReplace)).exitCode !== 0) return "foreign";

    const upload = inClone(repository, shellCommand(PUSH_LFS, remote, commit));
    await execOrThrow(host, upload, `Could not push the LFS files of ${branch} to ${remote}`, {
      timeoutMs: PUSH_TIMEOUT_MS,
    });

    // The lease refuses a push that lands meanwhile. The rest keeps the user's settings from sending anything more.
    const only = ["--no-verify", "--no-follow-tags", "--recurse-submodules=no", `--force-with-lease=${ref}:${tip}`];
    const command = git(
      repository,
      "-c",
      `remote.${remote}.mirror=false`,
      "push",
      "--quiet",
      ...only,
      remote,
      `${commit}:${ref}`,
    );
    await execOrThrow(host, command, `Could not push ${branch} to ${remote}`, { timeoutMs: PUSH_TIMEOUT_MS });
    return "pushed";
  }

  return {
    resolve,
    change,
    push,
    diff: (repository, ...range) => readDiff({ path: `${projectDir}/${repository}`, env: host.env }, ...range),
    wouldConflict: async (repository, first, second) => {
      const { exitCode, stdout } = await host.exec(
        git(repository, "merge-tree", "--write-tree", "--name-only", first, second),
      );
      return exitCode > 1 || stdout === "" ? undefined : exitCode === 1;
    },
    // As written, not as `insteadOf` rewrites it: that is where the forge's name is.
    remoteUrl: async (repository, remote) =>
      (
        await execOrThrow(
          host,
          git(repository, "config", "--get", `remote.${remote}.url`),
          `${repository} has no remote ${remote}`,
        )
      ).trim(),
  };
}
