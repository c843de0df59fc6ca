import { badInput } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import type { Terminal } from "../../domain/terminal.ts";
import { isOnPath } from "../../os/on-path.ts";
import { tmuxMissing } from "./tmux/client.ts";
import { tmuxTerminal } from "./tmux/terminal.ts";

// tmux holds the agents on every runner, whichever terminal shows them here.
export * from "./tmux/view.ts";
export { tmuxTerminal };

async function openCmux(host: Host): Promise<Terminal> {
  if (!(await isOnPath(host, "cmux"))) {
    throw badInput(
      'workspaceKind is "cmux", but cmux is not on PATH',
      'Install cmux and run crew inside it, or set workspaceKind to "tmux".',
    );
  }
  return (await import("./cmux/terminal.ts")).cmuxTerminal(host);
}

/** With `auto` and neither installed, it gives tmux, whose check and every call say how to install it. */
export async function openTerminal(host: Host, kind: "auto" | "tmux" | "cmux"): Promise<Terminal> {
  if (kind === "cmux") return openCmux(host);
  if (kind === "auto") return openCmux(host).catch(() => tmuxTerminal(host));
  if (!(await isOnPath(host, "tmux"))) throw tmuxMissing();
  return tmuxTerminal(host);
}
