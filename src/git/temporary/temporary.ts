import type { Command, Host } from "../../domain/host.ts";
import type { Worktree } from "../../domain/worktree.ts";
import { scriptCommand } from "../../os/shell.ts";
import { layoutOf } from "../layout.ts";
import { gitScript, outputOf } from "../script.ts";
import drop from "./sh/drop.sh";
import switchScript from "./sh/switch.sh";

/** To be confined. */
export function switchCommand(commit: string): Command {
  return scriptCommand(switchScript, { commit });
}

export async function dropWorktree(host: Host, worktree: Worktree): Promise<void> {
  const command = gitScript(drop, { ...layoutOf(host.stateDir, worktree), tip: "" });
  outputOf(await host.exec(command), `Could not remove ${worktree.path}`);
}
