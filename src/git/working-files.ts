import type { Command, Host } from "../domain/host.ts";
import { execOrThrow } from "../os/exec.ts";
import { scriptCommand } from "../os/shell.ts";
import edited from "./sh/edited.sh";
import join from "./sh/join.sh";
import status from "./sh/status.sh";

/** To be confined. The files that `copy` brought, such as .env, are the last thing to ask an agent to commit. */
export function statusCommand(tip: { commit: string; branch: string }, copy: readonly string[]): Command {
  return scriptCommand(status, tip, ...copy.map((pattern) => `:(exclude,glob)${pattern}`));
}

export function editedFiles(host: Host, worktree: string, commit: string, hasStore: boolean): Promise<string> {
  const command = { ...scriptCommand(edited, { commit, private: hasStore }), cwd: worktree };
  return execOrThrow(host, command, "the worktree could not be compared with its commit");
}

/** To be confined. */
export function joinCommand(branch: string, commit: string, replaces?: string): Command {
  return scriptCommand(join, { branch, commit, replaces });
}
