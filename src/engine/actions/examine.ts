import { explain, isTransient } from "../../domain/errors.ts";
import { baseOf, worktreeOf } from "../../domain/run.ts";
import { droppedCommits } from "../../git/outside-commits.ts";
import { askPerson, withChecking } from "../../plan/rounds/changes.ts";
import { freshBase } from "../launch/bases.ts";
import type { RunHandle } from "../run-handle.ts";
import { joinCommit } from "./catch-up.ts";
import { restoreWorktree } from "./checkout.ts";
import { inspect } from "./inspect.ts";

/** What mends gates that could not run, such as a lockfile or `.crew.yaml`, comes with the base. */
async function takeUpMendedBase(handle: RunHandle): Promise<void> {
  const { run } = handle;
  const base = await freshBase(await handle.site(), run.repository, Date.now());
  const installed = run.installed && base.settings.install === undefined;
  if (base.commit !== baseOf(run).commit) {
    await joinCommit(handle, { commit: base.commit, why: `The gates need what is now on ${base.branch}.` });
  }
  handle.update({ base, installed, ...withChecking(handle.run, { setUpBroken: undefined }) });
}

async function findDropped(handle: RunHandle): Promise<void> {
  const { run } = handle;
  const { inspection } = run.checking;
  if (inspection === undefined) return;
  const { host, sandbox } = await handle.site();
  const { remote, branch, commit } = baseOf(run);
  const found = await droppedCommits(host, worktreeOf(run), {
    hasStore: sandbox.canMount,
    bases: [commit, ...(run.formerBases ?? []), `refs/remotes/${remote}/${branch}`],
    broughtIn: run.broughtIn ?? [],
  });
  const dropped = found.map((each) => ({ ...each, what: handle.crew.redact(each.what) }));
  handle.update(withChecking(run, { inspection: { ...inspection, dropped } }));
}

/** Looks over all that the agent's turn has left, before any gate runs. */
export async function examine(handle: RunHandle): Promise<void> {
  try {
    await restoreWorktree(handle);
    if (handle.run.checking.setUpBroken) await takeUpMendedBase(handle);
    await inspect(handle);
    await findDropped(handle);
  } catch (error) {
    if (isTransient(error)) throw error;
    handle.update(askPerson(handle.run, explain(error).replace(/\.$/, "")));
  }
}
