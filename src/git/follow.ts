import type { Host } from "../domain/host.ts";
import type { Sandbox } from "../domain/sandbox.ts";
import type { Followed, Worktree } from "../domain/worktree.ts";
import { launcherFiles } from "./launchers.ts";
import { layoutOf } from "./layout.ts";
import { answers, gitScript, outputOf } from "./script.ts";
import followScript from "./sh/follow.sh";

function occupation(output: string, { path, branch }: Worktree): string | undefined {
  const [operation] = answers(output, "operation");
  const [head] = answers(output, "head");
  if (operation !== undefined) return `your git ${operation} in ${path} is under way; the run goes on when it is over`;
  if (head === undefined) return undefined;
  const back = `the run goes on when you switch back to ${branch}`;
  return head === ""
    ? `you have detached HEAD in ${path}; ${back}`
    : `you have switched ${path} to ${head}; ${back}, or delete that branch once ${head} has its commits`;
}

export async function followPerson(host: Host, sandbox: Sandbox, before: Worktree): Promise<Followed> {
  const result = await host.exec(gitScript(followScript, layoutOf(host.stateDir, before)));
  const output = outputOf(result, `Could not read the state of ${before.path}`);
  const [path = before.path] = answers(output, "path");
  const [branch = before.branch] = answers(output, "branch");
  const isShared = answers(output, "shared").length > 0;
  const remoteBranch = before.remoteBranch ?? (isShared ? before.branch : undefined);
  const worktree =
    path === before.path && branch === before.branch ? before : { ...before, path, branch, remoteBranch };
  if (path !== before.path) await host.write(launcherFiles(sandbox, layoutOf(host.stateDir, worktree)));
  return { worktree, occupied: occupation(output, worktree) };
}
