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

export function dropCommand(host: Host, worktree: Worktree): Command {
  return gitScript(drop, { ...layoutOf(host.stateDir, worktree), tip: "" });
}

export async function dropWorktree(host: Host, worktree: Worktree): Promise<void> {
  outputOf(await host.exec(dropCommand(host, worktree)), `Could not remove ${worktree.path}`);
}
