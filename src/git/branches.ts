import type { BaseRef, Branches } from "../domain/branches.ts";
import type { Change } from "../domain/checkout.ts";
import type { Command, Host } from "../domain/host.ts";
import { execOrThrow } from "../os/exec.ts";
import { scriptCommand } from "../os/shell.ts";
import { readDiffStat } from "./diff-stat.ts";
import { readDiff } from "./outgoing/diff.ts";
import { cloneLine, outputOf } from "./script.ts";
import changeScript from "./sh/change.sh";

const MAX_FILES = 5000;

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
    const base_ref = `refs/remotes/${base.remote}/${base.branch}`;
    const script = scriptCommand(changeScript, { commit, base: base.commit, base_ref });
    const output = await execOrThrow(
      host,
      inClone(repository, script),
      `Could not compare the branch with ${base.branch}`,
    );
    const [from = "", ...files] = output.split("\0").slice(0, -1);
    return { from, commit, files: files.slice(0, MAX_FILES) };
  }

  return {
    resolve,
    change,
    diff: (repository, ...range) => readDiff({ path: `${projectDir}/${repository}`, env: host.env }, ...range),
    stat: (repository, ...range) => readDiffStat({ path: `${projectDir}/${repository}`, env: host.env }, ...range),
    wouldConflict: async (repository, first, second) => {
      const { exitCode, stdout } = await host.exec(
        git(repository, "merge-tree", "--write-tree", "--name-only", first, second),
      );
      return exitCode > 1 || stdout === "" ? undefined : exitCode === 1;
    },
    // As written, not as `insteadOf` rewrites it: that is where the forge's name is.
    remoteUrl: async (repository, remote) => {
      const script = 'need_clone; need_remote "$1"; in_clone config --get "remote.$1.url"';
      const result = await host.exec(cloneLine(`${projectDir}/${repository}`, script, remote));
      return outputOf(result, `Could not read the address of ${remote}`).trim();
    },
  };
}
