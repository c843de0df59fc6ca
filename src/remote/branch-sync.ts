import PQueue from "p-queue";
import { CrewError } from "../domain/errors.ts";
import { checkoutOf } from "../domain/run.ts";
import type { Removal, Synced, Worktree } from "../domain/worktree.ts";
import { layoutOf } from "../git/layout.ts";
import { describeRescue, listRescues } from "../git/rescues.ts";
import { answers, hostScript, LONG_TIMEOUT_MS, outputOf } from "../git/script.ts";
import { describeFailure } from "../os/exec.ts";
import { quote } from "../os/shell.ts";
import { FETCH_SAVED, IMPORT_TIP, TAKE_PERSONS_TIP } from "./branch-sync-scripts.ts";
import { localClone } from "./clones.ts";
import type { RunnerContext } from "./context.ts";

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

export function openBranchSync(context: RunnerContext): BranchSync {
  const { crew, runner, host, local, repoRoot } = context;
  const fetches = new PQueue({ concurrency: MAX_FETCHES });

  function recorded(worktree: Worktree): ReturnType<typeof checkoutOf> | undefined {
    const run = crew.runs.get(worktree.run);
    return run && checkoutOf(run);
  }

  function localWorktree(worktree: Worktree): Worktree {
    // The record also knows after remote.repoRoot has changed.
    const checkout = recorded(worktree);
    const repository =
      checkout?.worktree?.clone === worktree.clone ? checkout.repository : worktree.clone.slice(repoRoot.length + 1);
    const clone = localClone(context, repository);
    return { ...worktree, clone, path: `${clone}-${worktree.run}` };
  }

  function names(worktree: Worktree): { clone: string; branch: string; marks: string; diverged: string } {
    const { clone, branch, marks, diverged } = layoutOf(crew.stateDir, localWorktree(worktree));
    return { clone, branch, marks: `${marks}/runner`, diverged };
  }

  async function inLocalClone(worktree: Worktree, variables: object, script: string, args: string[]): Promise<string> {
    const { url, env } = await runner.gitSource(worktree.clone);
    const source = { url, quoted_objects: quote(`${worktree.clone}/.git/lfs/objects`) };
    const command = hostScript({ ...names(worktree), ...variables, ...source }, script, ...args);
    const result = await fetches.add(() =>
      local.exec({ ...command, env: { ...command.env, ...env } }, { timeoutMs: LONG_TIMEOUT_MS }),
    );
    const failure = `Could not bring ${worktree.branch} home from ${host.name}`;
    if (result.exitCode === 0 || answers(result.stdout, "refused").length > 0) return outputOf(result, failure);
    throw new CrewError(`${failure}: ${describeFailure(result)}`, { kind: "unavailable" });
  }

  async function importTip(worktree: Worktree, there: Synced, refused: boolean): Promise<string> {
    const base = recorded(worktree)?.base?.commit ?? "";
    const kept =
      there.divergedRef && (await host.exec({ argv: ["git", "-C", worktree.clone, "rev-parse", there.divergedRef] }));
    const divergedThere = kept && kept.exitCode === 0 ? kept.stdout.trim() : "";
    const variables = { tip: there.commit, base, diverged_there: divergedThere, refused: refused ? "yes" : "" };
    return inLocalClone(worktree, variables, IMPORT_TIP, [there.commit, base, divergedThere].filter(Boolean));
  }

  return {
    localWorktree,
    async exchange(worktree, sync): ReturnType<BranchSync["exchange"]> {
      let there = await sync();
      let output = await importTip(worktree, there, false);
      const [person] = answers(output, "send");
      if (person !== undefined) {
        await host.exec(
          hostScript({ ...layoutOf(host.stateDir, worktree), tip: there.commit, person }, TAKE_PERSONS_TIP),
        );
        there = await sync();
        output = await importTip(worktree, there, true);
      }
      return {
        commit: answers(output, "commit")[0] ?? "",
        divergedRef: answers(output, "diverged")[0],
        tipThere: there.commit,
      };
    },
    async forgetAgreement(worktree): Promise<void> {
      const result = await local.exec(
        hostScript(names(worktree), 'need_clone; in_clone update-ref -d "$marks/agreed"'),
      );
      outputOf(result, `Could not prepare the branch ${worktree.branch}`);
    },
    async fetchSaved(worktree, settled): Promise<Removal["saved"]> {
      const cloned = await host.read(`${worktree.clone}/.git/HEAD`, { limit: 0 });
      const there = cloned ? await listRescues(host, worktree.clone) : [];
      const refs = there.filter(({ run }) => run === worktree.run).map(({ ref }) => ref);
      const output = await inLocalClone(worktree, { settled: settled ?? "" }, FETCH_SAVED, refs);
      if (refs.length > 0) {
        const drop = hostScript(
          { clone: worktree.clone },
          `printf 'delete %s\\n' "$@" | in_clone update-ref --stdin`,
          ...refs,
        );
        // They are safe in the local clone, and this must not keep the person from being told where.
        await host.exec(drop).catch(() => {});
      }
      return [...refs, ...answers(output, "saved")].map((ref) => describeRescue(localWorktree(worktree).clone, ref));
    },
  };
}
