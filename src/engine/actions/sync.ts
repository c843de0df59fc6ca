import { baseOf, worktreeOf } from "../../domain/run.ts";
import type { RunHandle } from "../run-handle.ts";
import { followPerson } from "./follow.ts";

export async function sync(handle: RunHandle): Promise<void> {
  const { crew, run, checkout } = handle;
  const { worktrees } = await handle.site();
  // Taken first, so that a commit made meanwhile still shows as a change.
  const fingerprint = await worktrees.fingerprint(worktreeOf(run));
  await followPerson(handle);
  const { commit, divergedRef } = await worktrees.sync(worktreeOf(handle.run));
  const change =
    checkout.change?.commit === commit
      ? checkout.change
      : await crew.branches.change(checkout.repository, baseOf(run), commit);
  handle.update({ fingerprint, head: commit, change, divergedRef });
  if (commit === checkout.head) return;
  handle.event("worktree.imported", `the branch is at ${commit.slice(0, 7)}`, { routine: true, payload: { commit } });
}
