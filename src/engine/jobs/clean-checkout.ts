import { baseOf, changeOf } from "../../domain/run.ts";
import type { Worktree } from "../../domain/worktree.ts";
import { isInstallInput } from "../../git/settings/detect.ts";
import type { Step } from "../../jobs/job.ts";
import { discardCheckout, makeCheckout, setUpSteps } from "../../jobs/temporary.ts";
import type { Workspace } from "../../jobs/workspace.ts";
import { installOf } from "../crew.ts";
import type { RunHandle } from "../run-handle.ts";

interface CleanCheckout {
  workspace(handle: RunHandle): Promise<Workspace>;
  /** Makes it, and gives the steps with which its job must begin. */
  make(handle: RunHandle): Promise<Step[]>;
  isSpoilt(handle: RunHandle): Promise<boolean>;
  clear(handle: RunHandle): Promise<void>;
}

/** A checkout that the agent has never touched, for the length of one job: of the base, or else of the run's commit. */
export function cleanCheckout(purpose: "gates" | "tester" | "base"): CleanCheckout {
  const locate = async (handle: RunHandle): Promise<Worktree> =>
    (await handle.site()).worktrees.locate(handle.checkout.repository, `${handle.name}+${purpose}`);
  return {
    workspace: async (handle) => handle.workspace({ ...handle.checkout.worktree, ...(await locate(handle)) }),
    async make(handle): Promise<Step[]> {
      const base = baseOf(handle.run);
      await makeCheckout(await handle.site(), await locate(handle), base, handle.crew.config.spares.perRepository > 0);
      const install = base.settings.install === undefined ? undefined : installOf(handle.crew, base.settings.install);
      if (purpose === "base") return setUpSteps(install);
      const { commit, files } = changeOf(handle.run);
      return setUpSteps(install, { commit, changesInstall: files.some(isInstallInput) });
    },
    async isSpoilt(handle): Promise<boolean> {
      const { host } = await handle.site();
      return (await host.read(`${(await locate(handle)).path}/.git`, { limit: 0 })) === undefined;
    },
    clear: async (handle) => discardCheckout(await handle.site(), await locate(handle)),
  };
}

/** A clean checkout is gone by the time anyone reads of it, so its paths are given as those of the run's worktree. */
export function withRunPaths({ name }: RunHandle, text: string): string {
  return ["gates", "tester", "base"].reduce((sofar, purpose) => sofar.replaceAll(`${name}+${purpose}`, name), text);
}
