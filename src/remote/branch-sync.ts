import PQueue from "p-queue";
import { CrewError } from "../domain/errors.ts";
import type { Command } from "../domain/host.ts";
import { checkoutOf } from "../domain/run.ts";
import type { Removal, Synced, Worktree } from "../domain/worktree.ts";
import { cloneOf } from "../engine/crew.ts";
import { pointedGitDir } from "../git/git-dir.ts";
import { layoutOf } from "../git/layout.ts";
import { describeRescue, listRescues } from "../git/rescues.ts";
import { answers, cloneLine, gitScript, LONG_TIMEOUT_MS, outputOf } from "../git/script.ts";
import { describeFailure } from "../os/exec.ts";
import { quote } from "../os/shell.ts";
import type { RunnerContext } from "./context.ts";
import fetchSaved from "./sh/fetch-saved.sh";
import importScript from "./sh/import-tip.sh";
import takePersonsTip from "./sh/take-persons-tip.sh";

/** Each fetch is a connection, and sshd turns them away while ten are still logging in. */
const MAX_FETCHES = 4;

/** A run's branch in the local clone. */
export interface BranchSync {
  /** The worktree as it would be on this machine. */
  localWorktree(worktree: Worktree): Worktree;
  /** Imports the runner's tip, and sends it a person's commits. `sync` is the runner's own. */
  exchange(worktree: Worktree, sync: () => Promise<Synced>): Promise<Synced & { tipThere: string }>;
  /** For a worktree that starts from nothing: whatever the local branch has is to be continued, not replaced. */
  forgetAgreement(worktree: Worktree): Promise<void>;
  /** Moves the run's rescue refs from the runner's clone to the local one. */
  fetchSaved(worktree: Worktree, settled: string | undefined): Promise<Removal["saved"]>;
}

type LocalBranch = Record<"clone" | "branch" | "marks" | "diverged" | "url" | "quoted_objects", string>;

function deletingRefs({ clone }: Worktree, refs: string[]): Command {
  return cloneLine(clone, `need_clone; printf 'delete %s\\n' "$@" | in_clone update-ref --stdin`, ...refs);
}

export function openBranchSync(context: RunnerContext): BranchSync {
  const { crew, runner, host, local, repoRoot } = context;
  const fetches = new PQueue({ concurrency: MAX_FETCHES });
  const marksOf = (worktree: Worktree): string => `${layoutOf(crew.stateDir, worktree).marks}/runner`;

  function recorded(worktree: Worktree): ReturnType<typeof checkoutOf> | undefined {
    const run = crew.runs.get(worktree.run);
    return run && checkoutOf(run);
  }

  function localWorktree(worktree: Worktree): Worktree {
    // The record also knows after remote.repoRoot has changed.
    const checkout = recorded(worktree);
    const repository =
      checkout?.worktree?.clone === worktree.clone ? checkout.repository : worktree.clone.slice(repoRoot.length + 1);
    const clone = cloneOf(crew, repository);
    return { ...worktree, clone, gitDir: pointedGitDir(clone), path: `${clone}-${worktree.run}` };
  }

  async function inLocalClone(worktree: Worktree, script: (inputs: LocalBranch) => Command): Promise<string> {
    const { url, env } = await runner.gitSource(worktree.clone);
    const source = { url, quoted_objects: quote(`${worktree.clone}/.git/lfs/objects`) };
    const command = script({
      ...layoutOf(crew.stateDir, localWorktree(worktree)),
      marks: marksOf(worktree),
      ...source,
    });
    const result = await fetches.add(() =>
      local.exec({ ...command, env: { ...command.env, ...env } }, { timeoutMs: LONG_TIMEOUT_MS }),
    );
    const failure = `Could not bring ${worktree.branch} home from ${host.name}`;
    if (result.exitCode === 0 || answers(result.stdout, "refused").length > 0) return outputOf(result, failure);
    throw new CrewError(`${failure}: ${describeFailure(result)}`, { kind: "unavailable" });
  }

  async function importTip(worktree: Worktree, { commit, divergedRef }: Synced, refused: boolean): Promise<string> {
    const base = recorded(worktree)?.base?.commit ?? "";
    const kept = divergedRef && (await host.exec({ argv: ["git", "-C", worktree.clone, "rev-parse", divergedRef] }));
    const commits = { tip: commit, base, diverged_there: kept && kept.exitCode === 0 ? kept.stdout.trim() : "" };
    const needed = Object.values(commits).filter(Boolean);
    return inLocalClone(worktree, (inputs) => gitScript(importScript, { ...inputs, ...commits, refused }, ...needed));
  }

  return {
    localWorktree,
    async exchange(worktree, sync): ReturnType<BranchSync["exchange"]> {
      let there = await sync();
      let output = await importTip(worktree, there, false);
      const [person] = answers(output, "send");
      if (person !== undefined) {
        await host.exec(gitScript(takePersonsTip, { ...layoutOf(host.stateDir, worktree), tip: there.commit, person }));
        there = await sync();
        output = await importTip(worktree, there, true);
      }
      const [commit = ""] = answers(output, "commit");
      return { commit, divergedRef: answers(output, "diverged")[0], tipThere: there.commit };
    },
    async forgetAgreement(worktree): Promise<void> {
      const result = await local.exec(deletingRefs(localWorktree(worktree), [`${marksOf(worktree)}/agreed`]));
      outputOf(result, `Could not prepare the branch ${worktree.branch}`);
    },
    async fetchSaved(worktree, settled): Promise<Removal["saved"]> {
      const cloned = await host.read(`${worktree.clone}/.git/HEAD`, { limit: 0 });
      const there = cloned ? await listRescues(host, worktree.clone) : [];
      const refs = there.filter(({ run }) => run === worktree.run).map(({ ref }) => ref);
      const output = await inLocalClone(worktree, (inputs) => gitScript(fetchSaved, { ...inputs, settled }, ...refs));
      // The refs are safe in the local clone, and a failure here must not keep the person from being told where.
      if (refs.length > 0) await host.exec(deletingRefs(worktree, refs)).catch(() => {});
      return [...refs, ...answers(output, "saved")].map((ref) => describeRescue(localWorktree(worktree).clone, ref));
    },
  };
}
