import type { Command } from "../domain/host.ts";
import endDescendants from "./sh/end-descendants.sh";
import { scriptCommand } from "./shell.ts";

/** Ends whatever the process `root` still has running under it. A daemon has left the tree, and stays. */
export function endingDescendants(root: number): Command {
  return scriptCommand(endDescendants, { root });
}
