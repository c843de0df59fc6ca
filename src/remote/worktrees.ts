import pMemoize from "p-memoize";
import type { Check } from "../domain/check.ts";
import { explain, isTransient } from "../domain/errors.ts";
import type { Host } from "../domain/host.ts";
import type { Egress, Sandbox } from "../domain/sandbox.ts";
import type { Base, Removal, Synced, Worktree, Worktrees } from "../domain/worktree.ts";
import { cloneOf } from "../engine/crew.ts";
import { fetchTip } from "../git/fetch-base.ts";
import { fingerprint } from "../git/fingerprint.ts";
import { gitDirOf } from "../git/git-dir.ts";
import { layoutOf } from "../git/layout.ts";
import type { RunnerAccess } from "../git/leftovers/move.ts";
import { openWorktrees } from "../git/worktrees.ts";
import { shellCommand } from "../os/shell.ts";
import { openBranchSync } from "./branch-sync.ts";
import { cloneOnRunner, lendIdentity } from "./clones.ts";
import type { RunnerContext } from "./context.ts";

/** Stands for a worktree just made. It differs from every real fingerprint, so a first sync makes the local branch. */
const NEVER_SYNCED = "new";

/** For code that follows each write with a command: both leave together, and a failed write fails the command. */
function withoutWaitingForWrites(host: Host): Host {
  const writes = new Set<Promise<void>>();
  return {
    ...host,
    async write(files): Promise<void> {
      const write = host.write(files);
      const forget = (): boolean => writes.delete(write);
      writes.add(write);
      write.then(forget, forget);
    },
    exec: async (command, options) => (await Promise.all([host.exec(command, options), ...writes]))[0],
  };
}

/** The runner's own worktrees, with their commits and whatever cleanup saves brought to the local clone. */
export function runnerWorktrees(context: RunnerContext, sandbox: Sandbox, egress: Egress): Worktrees {
  const { crew, host, local, runner, repoRoot, worktreeRoot } = context;
  const { git } = crew.config;
  const options = { sandbox, git, projectDir: repoRoot, branchPrefix: local.user };
  const runnerAccess: RunnerAccess = { local, environment: async (clone) => (await runner.gitSource(clone)).env };
  const there = openWorktrees({ ...options, runnerAccess, host: withoutWaitingForWrites(host) });
  const branchSync = openBranchSync(context);
  const identified = pMemoize((repository: string) => lendIdentity(context, repository));
  const clone = pMemoize(makeClone, { cache: false });
  const justMade = new Set<string>();

  async function makeClone(repository: string): Promise<void> {
    // A network policy from before this repository was known would refuse its host.
    if (sandbox.usesProxy) await egress.refresh();
    await cloneOnRunner(context, repository);
  }

  async function fetchThere(repository: string, branch?: string): Promise<Base> {
    try {
      return await there.fetchBase(repository, branch);
    } catch (error) {
      if (isTransient(error)) throw error;
      await clone(repository);
      return there.fetchBase(repository, branch);
    }
  }

  /** The local clone must know the base too, or what an agent merges from it would count as its change. */
  async function fetchHere(repository: string, defaultBranch = git.defaultBranch): Promise<void> {
    await fetchTip(local, { ...git, defaultBranch }, cloneOf(crew, repository)).catch((error: unknown) => {
      if (!isTransient(error)) throw error;
    });
  }

  /** Pushes leave from the local clone, so only that remembers one. Any `from` makes the runner ask the remote. */
  async function baseIfPushed(worktree: Worktree, { commit }: Base): Promise<string | undefined> {
    const pushed = `refs/remotes/*/${worktree.branch}`;
    const found = await local.exec({
      argv: ["git", "-C", branchSync.localWorktree(worktree).clone, "for-each-ref", pushed],
    });
    return found.stdout === "" ? undefined : commit;
  }

  async function remove(worktree: Worktree, keepDir?: string): Promise<Removal> {
    const { clone } = branchSync.localWorktree(worktree);
    if ((await local.read(`${gitDirOf(clone)}/HEAD`, { limit: 0 })) === undefined) {
      return {
        saved: [],
        keptFiles: [],
        leftBecause: `there is no clone at ${clone} to bring its work home to; put it back`,
      };
    }
    const synced = await branchSync
      .exchange(worktree, () => there.sync(worktree))
      .catch((error: unknown) => {
        if (isTransient(error)) throw error;
        crew.log.debug(`${worktree.branch} could not be imported before its removal: ${explain(error)}`);
      });
    const removal = await there.remove(worktree, keepDir);
    if (removal.leftBecause !== undefined) {
      return { ...removal, saved: [], leftBecause: `on ${host.name}, ${removal.leftBecause}` };
    }
    // What was saved stays in the runner's clone until it is fetched, so a link cut now only delays it.
    const saved = await branchSync.fetchSaved(worktree, synced?.tipThere);
    await host.exec(shellCommand('rm -f "$1".*', `${host.secretDir}/${worktree.run}`)).catch(() => {});
    return { ...removal, saved };
  }

  async function check(repository: string): Promise<Check[]> {
    if (await host.read(`${repoRoot}/${repository}/.git/HEAD`, { limit: 0 })) return there.check(repository);
    const remedy = `The first ticket clones it. \`crew remote bootstrap ${host.name} ${repository}\` tries that now.`;
    return [{ name: `repository ${repository}`, result: "warn", detail: "not cloned there yet", remedy }];
  }

  return {
    ...there,
    locate: (repository, run) => ({ ...there.locate(repository, run), path: `${worktreeRoot}/${repository}-${run}` }),
    fetchBase: async (repository, branch) =>
      (await Promise.all([fetchThere(repository, branch), fetchHere(repository, branch), identified(repository)]))[0],
    async create(worktree, base, _wish, from): ReturnType<Worktrees["create"]> {
      const made = await there.create(worktree, base, undefined, from ?? (await baseIfPushed(worktree, base)));
      if (made.continued) return made;
      await branchSync.forgetAgreement(worktree);
      justMade.add(worktree.path);
      return made;
    },
    async fingerprint(worktree): Promise<string> {
      if (justMade.delete(worktree.path)) return NEVER_SYNCED;
      const here = layoutOf(crew.stateDir, branchSync.localWorktree(worktree));
      // A branch that was checked out catches up once the clone has left it.
      const head = local.read(`${here.common}/HEAD`).then((file) => file?.content.includes(here.branch));
      return (await Promise.all([there.fingerprint(worktree), fingerprint(local, here), head])).join(" ");
    },
    async sync(worktree): Promise<Synced> {
      const { commit, divergedRef } = await branchSync.exchange(worktree, () => there.sync(worktree));
      return { commit, divergedRef };
    },
    remove,
    check,
  };
}
