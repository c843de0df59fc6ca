import { availableParallelism } from "node:os";
import { posix } from "node:path";
import pMemoize from "p-memoize";
import { type Check, failure } from "../domain/check.ts";
import type { GitConfig } from "../domain/config.ts";
import { type Command, type ExecResult, type Host, LOCAL_HOST } from "../domain/host.ts";
import { runPaths } from "../domain/run-paths.ts";
import type { Sandbox } from "../domain/sandbox.ts";
import type { Base, Created, Synced, Worktree, Worktrees } from "../domain/worktree.ts";
import { fetchBase } from "./fetch-base.ts";
import { fingerprint } from "./fingerprint.ts";
import { pointedGitDir } from "./git-dir.ts";
import { launcherFiles, restoreLaunchers } from "./launchers.ts";
import { branchName, type Layout, layoutOf, pathAccess } from "./layout.ts";
import type { RunnerAccess } from "./leftovers/move.ts";
import { answers, gitScript, LONG_TIMEOUT_MS, outputOf } from "./script.ts";
import create from "./sh/create.sh";
import sync from "./sh/sync.sh";
import { shelfOf } from "./spares/shelf.ts";

interface WorktreesOptions {
  host: Host;
  sandbox: Sandbox;
  projectDir: string;
  git: GitConfig;
  branchPrefix: string;
  /** For a runner. */
  runnerAccess?: RunnerAccess;
}

/** `workers` is how many may check files out at once; 0 is one for each core. */
export function createCommand(
  { host, sandbox }: Pick<WorktreesOptions, "host" | "sandbox">,
  worktree: Worktree,
  { remote, branch, commit, settings }: Base,
  { wantsSpare = false, from = "", workers = 0 } = {},
): Command {
  const { home, input } = runPaths(host.stateDir, worktree.run);
  const variables = {
    ...layoutOf(host.stateDir, worktree),
    home,
    input,
    remote,
    commit,
    from,
    base_ref: `refs/remotes/${remote}/${branch}`,
    private: sandbox.canMount,
    shelf: wantsSpare && shelfOf(host.stateDir, worktree.clone),
    workers,
    now: Math.floor(Date.now() / 1000),
  };
  return gitScript(create, variables, ...settings.copy);
}

export function openWorktrees(options: WorktreesOptions): Worktrees {
  const { host, sandbox, projectDir, git, branchPrefix } = options;
  let creating = 0;
  const cloneOf = (repository: string): string => posix.join(projectDir, repository);
  const layout = (worktree: Worktree): Layout => layoutOf(host.stateDir, worktree);
  const syncCommand = (worktree: Worktree): Command => gitScript(sync, layout(worktree));

  // Nothing is cached: only a fetch that is under way is shared.
  const sharedFetch = pMemoize(
    (repository: string, branch?: string) =>
      fetchBase(host, { ...git, defaultBranch: branch ?? git.defaultBranch }, cloneOf(repository)),
    { cache: false, cacheKey: ([repository, branch = ""]) => `${repository} ${branch}` },
  );

  async function runCreate(worktree: Worktree, command: (workers: number) => Command): Promise<ExecResult> {
    creating += 1;
    try {
      if (sandbox.canMount) await host.write(launcherFiles(sandbox, layout(worktree)));
      // Parallel checkout costs a quarter more work, which only idle cores make up for. 0 is all of the host's.
      const workers = creating === 1 ? 0 : Math.ceil(availableParallelism() / creating);
      return await host.exec(command(workers), { timeoutMs: LONG_TIMEOUT_MS });
    } finally {
      creating -= 1;
    }
  }

  return {
    locate(repository, run): Worktree {
      const clone = cloneOf(repository);
      // crew makes a runner's clones itself.
      const gitDir = host.name === LOCAL_HOST ? pointedGitDir(clone) : undefined;
      return { run, clone, gitDir, path: `${clone}-${run}`, branch: branchName(branchPrefix, run) };
    },

    fetchBase: sharedFetch,

    async create(worktree, base, wantsSpare, from): Promise<Created> {
      const result = await runCreate(worktree, (workers) =>
        createCommand(options, worktree, base, { wantsSpare, from, workers }),
      );
      const output = outputOf(result, `Could not make the worktree ${worktree.path}`);
      return {
        continued: answers(output, "continued").length > 0,
        untouched: answers(output, "untouched").length > 0,
        warnings: answers(output, "warning"),
        anonymous: answers(output, "anonymous").length > 0 || undefined,
        filtered: answers(output, "filtered").length > 0 || undefined,
        fromSpare: answers(output, "spare").length > 0 || undefined,
      };
    },

    spares: async () => (await import("./spares/spares.ts")).openSpares(options),

    access: (worktree, mode) => pathAccess(layout(worktree), sandbox.canMount, mode),

    fingerprint: (worktree) => fingerprint(host, layout(worktree)),

    follow: async (worktree) => (await import("./follow.ts")).followPerson(host, sandbox, worktree),

    async sync(worktree): Promise<Synced> {
      let result = await host.exec(syncCommand(worktree));
      if (result.exitCode !== 0 && (await restoreLaunchers(host, sandbox, layout(worktree)))) {
        result = await host.exec(syncCommand(worktree));
      }
      const output = outputOf(result, `Could not import the commits of ${worktree.branch}`);
      return { commit: answers(output, "commit")[0] ?? "", divergedRef: answers(output, "diverged")[0] };
    },

    syncCommand,

    remove: async (worktree, keepDir) => (await import("./remove.ts")).removeWorktree(options, worktree, keepDir),

    async check(repository): Promise<Check[]> {
      const name = `repository ${repository}`;
      try {
        const { remote, branch, settings } = await sharedFetch(repository);
        const gates = Object.keys(settings.gates).join(", ") || "none";
        const detail = `${cloneOf(repository)}, base ${remote}/${branch}, install: ${settings.install ?? "none"}, gates: ${gates}`;
        return [{ name, result: "pass", detail }];
      } catch (error) {
        return [failure(name, error, "Check that the host answers.")];
      }
    },
  };
}
