import type { RunHandle } from "../run-handle.ts";

/** Brings the record up to date with a person's moving the worktree, renaming its branch, or working in it. */
export async function followPerson(handle: RunHandle): Promise<void> {
  const { worktree: before, occupied: wasOccupied, delivery } = handle.checkout;
  if (before === undefined) return;
  const { worktree, occupied } = await (await handle.site()).worktrees.follow(before);
  if (worktree === before && occupied === wasOccupied) return;
  // A branch that has been pushed keeps its name on the remote, and so its pull request.
  const isPinned = worktree.branch !== before.branch && delivery.pushed !== undefined;
  const remoteBranch = worktree.remoteBranch ?? (isPinned ? before.branch : undefined);
  handle.update({ worktree: { ...worktree, remoteBranch }, occupied, inspection: undefined });
  if (worktree.path !== before.path) handle.event("worktree.imported", `the worktree was moved to ${worktree.path}`);
  if (worktree.branch !== before.branch) handle.event("worktree.imported", `the branch is now ${worktree.branch}`);
}
