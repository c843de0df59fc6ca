import type { Base, Worktree } from "../domain/checkout.ts";
import { shellCommand } from "../os/shell.ts";
import { confined, type Workspace } from "./workspace.ts";

/** Removes a checkout that was made for one job, without keeping what that left in it. */
export async function discardCheckout(
  workspace: Workspace,
  worktree: Worktree,
  { remote, branch }: Base,
): Promise<void> {
  const { host, worktrees } = workspace.site;
  const reset = shellCommand('git reset --quiet --hard "$1" && git clean -dffq', `refs/remotes/${remote}/${branch}`);
  await host.exec(await confined(workspace, reset));
  await worktrees.remove(worktree);
}
