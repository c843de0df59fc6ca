import { worktreeOf } from "../launch/confine.ts";
import type { RunHandle } from "../run-handle.ts";

export async function sync(handle: RunHandle): Promise<void> {
  const { run } = handle;
  const { worktrees } = await handle.site();
  // Taken first, so that a commit made meanwhile still shows as a change.
  const fingerprint = await worktrees.fingerprint(worktreeOf(run));
  const { commit, divergedRef } = await worktrees.sync(worktreeOf(run));
  handle.update({ fingerprint, head: commit, divergedRef });
  if (commit === run.head) return;
  handle.event("worktree.imported", `the branch is at ${commit.slice(0, 7)}`, { routine: true, payload: { commit } });
}
