import type { Agent } from "./agent.ts";
import type { Command, Host } from "./host.ts";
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
  capabilities: {
    /** Its files can be watched for changes, in place of being polled. */
    watchesFiles: boolean;
    keepsSpares: boolean;
    /** It pauses when nothing holds it awake, and is paid for while something does. */
    sleeps: boolean;
  };
  /** Whether the way to the host is open now, so that it is known to answer. */
  isLinked(): boolean;
  /** Ends the link and the commands under way. */
  close(): void;
  /** For a host that would otherwise pause: to run there in the background, beside a run's agent or one of its jobs. */
  keepAwake?(name: string): Command | undefined;
}
