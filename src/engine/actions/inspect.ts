import { explain, isTransient } from "../../domain/errors.ts";
import type { Objection } from "../../domain/round.ts";
import { baseOf, worktreeOf } from "../../domain/run.ts";
import { droppedCommits } from "../../git/outside-commits.ts";
import { editedFiles, statusCommand } from "../../git/working-files.ts";
import { confined } from "../../jobs/workspace.ts";
import { execOrThrow } from "../../os/exec.ts";
import { stop } from "../../plan/transitions.ts";
import { freshBase } from "../launch/bases.ts";
import { findObjections } from "../outgoing/objections.ts";
import type { RunHandle } from "../run-handle.ts";
import { joinCommit } from "./catch-up.ts";
import { restoreWorktree } from "./checkout.ts";
import { sync } from "./sync.ts";

const MAX_LINES = 50;

/** What mends gates that could not run, such as a lockfile or `.crew.yaml`, comes with the base. */
async function takeUpMendedBase(handle: RunHandle): Promise<void> {
  const { installed } = handle.checkout;
  const base = await freshBase(await handle.site(), handle.checkout, Date.now());
  if (base.commit !== baseOf(handle.run).commit) {
    await joinCommit(handle, { commit: base.commit, why: `The gates need what is now on ${base.branch}.` });
  }
  handle.update({ base, installed: installed && base.settings.install === undefined, setUpBroken: undefined });
}

/** Gates run on the files, so those must be exactly the commit that would be delivered. */
async function uncommittedWork(handle: RunHandle, commit: string): Promise<string[]> {
  const { host, sandbox } = await handle.site();
  const { branch, path } = worktreeOf(handle.run);
  const { settings } = baseOf(handle.run);
  // In the sandbox, because what git runs in a worktree is up to whoever wrote it.
  const command = await confined(await handle.workspace(), statusCommand({ commit, branch }, settings.copy));
  const status = await execOrThrow(host, command, "the worktree's status could not be read");
  const lines = (status || (await editedFiles(host, path, commit, sandbox.canMount))).split("\n");
  return lines.filter(Boolean).slice(0, MAX_LINES).map(handle.crew.redact);
}

async function findDropped(handle: RunHandle): Promise<Objection[]> {
  const { host, sandbox } = await handle.site();
  const { remote, branch, commit } = baseOf(handle.run);
  const { formerBases, delivery } = handle.checkout;
  const found = await droppedCommits(host, worktreeOf(handle.run), {
    hasStore: sandbox.canMount,
    bases: [commit, ...formerBases, `refs/remotes/${remote}/${branch}`],
    broughtIn: delivery.broughtIn,
  });
  return found.map((each) => ({ ...each, what: handle.crew.redact(each.what) }));
}

/** Looks over all that the agent's turn has left, before any gate runs. */
export async function inspect(handle: RunHandle): Promise<void> {
  try {
    await restoreWorktree(handle);
    if (handle.checkout.setUpBroken) await takeUpMendedBase(handle);
    await sync(handle);
    const { head: commit = "" } = handle.checkout;
    const objections = [...(await findObjections(handle)), ...(await findDropped(handle))];
    handle.update({ inspection: { commit, objections, uncommitted: await uncommittedWork(handle, commit) } });
  } catch (error) {
    if (isTransient(error)) throw error;
    handle.update(stop(handle.run, "inspection-failed", explain(error)));
  }
}
