import type { GitConfig } from "../domain/config.ts";
import { CrewError, explain } from "../domain/errors.ts";
import type { Host } from "../domain/host.ts";
import type { Sandbox } from "../domain/sandbox.ts";
import type { Removal, Worktree } from "../domain/worktree.ts";
import { oneLine } from "../os/text.ts";
import { fetchTip } from "./fetch-base.ts";
import { launcherFiles } from "./launchers.ts";
import { layoutOf, RESCUE_REFS } from "./layout.ts";
import { keepLeftovers } from "./leftovers/keep.ts";
import type { RunnerAccess } from "./leftovers/move.ts";
import { GENERATED } from "./leftovers/select.ts";
import { describeRescue } from "./rescues.ts";
import { answers, gitScript, LONG_TIMEOUT_MS, outputOf } from "./script.ts";
import discard from "./sh/discard.sh";
import remoteTips from "./sh/remote-tips.sh";
import save from "./sh/save.sh";
import survey from "./sh/survey.sh";

/** As a test of `find`. */
const IS_GENERATED = GENERATED.flatMap((name) => ["-o", "-name", name]).slice(1);

/** A remote that does not answer has nothing, so everything is saved. */
async function askRemote(
  host: Host,
  git: GitConfig,
  { clone, branch, remoteBranch = branch }: Worktree,
): Promise<{ base: string; tips: string }> {
  const [base, tips] = await Promise.all([
    fetchTip(host, git, clone).then(
      ({ commit }) => commit,
      () => "",
    ),
    host.exec(gitScript(remoteTips, { clone, branch, remote_branch: remoteBranch, remote: git.remote }), {
      timeoutMs: git.fetchTimeoutSeconds * 1000,
    }),
  ]);
  return { base, tips: `${base}\n${tips.exitCode === 0 ? tips.stdout : ""}` };
}

export async function removeWorktree(
  { host, sandbox, git, runnerAccess }: { host: Host; sandbox: Sandbox; git: GitConfig; runnerAccess?: RunnerAccess },
  worktree: Worktree,
  keepDir: string | undefined,
): Promise<Removal> {
  const layout = layoutOf(host.stateDir, worktree);
  const timeoutMs = LONG_TIMEOUT_MS;
  const failure = `Could not save the work in ${worktree.path}`;
  const removal: Removal = { saved: [], keptFiles: [], leftBecause: undefined };
  let tip: string;
  try {
    await host.write(launcherFiles(sandbox, layout));
    const report = outputOf(await host.exec(gitScript(survey, layout, ...IS_GENERATED), { timeoutMs }), failure);
    const nested = [...new Set(answers(report, "nested"))].map(oneLine);
    if (nested.length > 0) {
      throw new CrewError(
        `${worktree.path} has submodules or nested repositories with work of their own: ${nested.join(", ")}`,
        {
          remedy: "Push or delete that work, then clean up again.",
        },
      );
    }
    tip = answers(report, "tip")[0] ?? "";
    const work = [...new Set(answers(report, "work"))].map((line) => line.replace(" ", "-"));
    if (work.length > 0) {
      const hasCommits = work.some((piece) => piece.startsWith("commits-"));
      const { base, tips } = hasCommits ? await askRemote(host, git, worktree) : { base: "", tips: "" };
      const command = gitScript(save, { ...layout, base, rescues: `${RESCUE_REFS}/${layout.run}` }, ...work);
      const saving = await host.exec(command, { input: tips, timeoutMs });
      removal.saved = answers(saving.stdout, "saved").map((ref) => describeRescue(worktree.clone, ref));
      outputOf(saving, failure);
    }
    if (keepDir !== undefined && answers(report, "files").length > 0) {
      Object.assign(removal, await keepLeftovers({ host, runnerAccess }, layout, keepDir));
    }
  } catch (error) {
    if (error instanceof CrewError && error.kind === "unavailable") throw error;
    return { ...removal, leftBecause: explain(error) };
  }
  outputOf(await host.exec(gitScript(discard, { ...layout, tip })), `Could not remove ${worktree.path}`);
  return removal;
}
