import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { baseOf, worktreeOf } from "../../domain/run.ts";
import type { Site } from "../../domain/site.ts";
import type { Base, Worktree } from "../../domain/worktree.ts";
import { pullRequestSettings } from "../../plan/pull-request-settings.ts";
import { branchFrom } from "../../text/names.ts";
import type { RunHandle } from "../run-handle.ts";
import { followPerson } from "./follow.ts";
import { halt } from "./halt.ts";

// Past this, checkouts only slow each other, and the first agents start later.
const checkouts = new PQueue({ concurrency: Math.max(8, availableParallelism() * 2) });

function newWorktree({ crew, run, checkout }: RunHandle, site: Site, base: Base): Worktree {
  const usual = site.worktrees.locate(checkout.repository, run.name);
  const { branch } = pullRequestSettings(base, crew.config);
  return branch === undefined ? usual : { ...usual, branch: branchFrom(branch, run, usual.branch) };
}

/** Says whether its branch was there already. */
export async function makeWorktree(handle: RunHandle, site: Site, base: Base): Promise<boolean> {
  await followPerson(handle);
  const before = handle.checkout;
  const worktree = before.worktree ?? newWorktree(handle, site, base);
  handle.update({ worktree, base });
  const keepsSpares = site.capabilities.keepsSpares && handle.crew.config.spares.perRepository > 0;
  const { continued, untouched, warnings, anonymous, fromSpare } = await checkouts
    .add(() => site.worktrees.create(worktree, base, keepsSpares))
    .catch((error) => {
      // What is in the way may be someone's own, and must not be cleaned up as this run's.
      handle.update({ worktree: before.worktree });
      throw error;
    });
  if (anonymous !== worktree.anonymous) handle.update({ worktree: { ...worktree, anonymous } });
  handle.warn(...warnings);
  if (continued) {
    handle.update({
      worked: before.worked || before.worktree === undefined,
      installed: before.installed && untouched,
    });
    return true;
  }
  handle.update({ installed: false, head: base.commit, fingerprint: await site.worktrees.fingerprint(worktree) });
  if (fromSpare) handle.event("spare.used", "took a spare", { routine: true });
  handle.event("worktree.created", `made ${worktree.path}`, {
    routine: true,
    payload: { ...worktree, base: base.commit },
  });
  return false;
}

export async function isWorktreeGone(handle: RunHandle): Promise<boolean> {
  const { host } = await handle.site();
  const isGone = async (): Promise<boolean> => !(await host.read(`${worktreeOf(handle.run).path}/.git`, { limit: 0 }));
  if (!(await isGone())) return false;
  await followPerson(handle);
  return isGone();
}

/** Makes the worktree again if a person has removed it. An agent that is still open stands in the old one. */
export async function restoreWorktree(handle: RunHandle): Promise<void> {
  if (!(await isWorktreeGone(handle))) return;
  await halt(handle);
  await makeWorktree(handle, await handle.site(), baseOf(handle.run));
  handle.event("worktree.created", `made ${worktreeOf(handle.run).path} again, since it had been removed`);
}
