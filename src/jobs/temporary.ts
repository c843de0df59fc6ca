import type { Base, Worktree } from "../domain/checkout.ts";
import type { Site } from "../domain/site.ts";
import { dropWorktree, switchCommand } from "../git/temporary/temporary.ts";
import { type Install, installStep } from "./install.ts";
import type { Results, Step, StepResult } from "./job.ts";

/** How many steps `setUpSteps` gives, always, so that a job's results can be read whatever the config has become. */
export const SET_UP_STEPS = 3;
const SWITCH_STEP = 1;
const NOTHING: Step = { command: { argv: ["true"] }, limitSeconds: 60, onHost: true };

/** Makes a checkout for one job, with a HOME of its own. Gives the warnings about its `copy` files. */
export async function makeCheckout(site: Site, worktree: Worktree, base: Base, wantsSpare = false): Promise<string[]> {
  const { continued, warnings } = await site.worktrees.create(
    worktree,
    base,
    wantsSpare && site.capabilities.keepsSpares,
  );
  if (!continued) return warnings;
  // A job that was cut short has left it, with whatever that wrote.
  await dropWorktree(site.host, worktree);
  return (await site.worktrees.create(worktree, base)).warnings;
}

/** Removes a checkout that was made for one job, without keeping what that left in it. */
export function discardCheckout({ host }: Site, worktree: Worktree): Promise<void> {
  return dropWorktree(host, worktree);
}

/**
 * Installs in a fresh checkout of the base, and with `change` takes that to an agent's commit first. The host checks
 * out only the base, and only the base's install sees build secrets: an agent could have the commit's print them. So
 * with secrets there are two installs, and the job outlasts a failure of the second unless that has something new to
 * install. The base has both too, which shows whether it fails for lack of them.
 */
export function setUpSteps(install: Install | undefined, change?: { commit: string; changesInstall: boolean }): Step[] {
  const hasSecrets = Object.keys(install?.secrets ?? {}).length > 0;
  const ofBase =
    install && (hasSecrets || !change) ? { ...installStep(install), needed: true, silent: hasSecrets } : NOTHING;
  const needed = !hasSecrets || change?.changesInstall;
  const second = install ? { ...installStep({ ...install, secrets: {} }), needed } : NOTHING;
  if (change === undefined) return [ofBase, NOTHING, hasSecrets ? second : NOTHING];
  const limitSeconds = (install?.timeoutMinutes ?? 30) * 60;
  return [ofBase, { command: switchCommand(change.commit), limitSeconds, needed: true }, second];
}

export interface FailedSetUp {
  step: StepResult | undefined;
  isInstall: boolean;
}

/** The step that kept a job from getting past its set-up. */
export function failedSetUp(results: Results): FailedSetUp | undefined {
  if (results(SET_UP_STEPS) !== undefined || results(SET_UP_STEPS - 1)?.exitCode === 0) return undefined;
  const index = [0, 1, 2].find((each) => results(each)?.exitCode !== 0) ?? 0;
  return { step: results(index), isInstall: index !== SWITCH_STEP };
}
