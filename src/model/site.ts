import type { Agent } from "./agent.ts";
import type { Host } from "./host.ts";
import type { Egress, Sandbox } from "./sandbox.ts";
import type { Terminal } from "./terminal.ts";
import type { Worktrees } from "./worktree.ts";

/** A host with all that a run needs on it. The engine treats every site alike. */
export interface Site {
  host: Host;
  sandbox: Sandbox;
  egress: Egress;
  terminal: Terminal;
  worktrees: Worktrees;
  agent(model: string): Promise<Agent>;
}
