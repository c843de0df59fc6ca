import { CrewError } from "../../../domain/errors.ts";
import type { Host } from "../../../domain/host.ts";
import type { Runner, RunnerSession } from "../../../domain/runner.ts";
import { describeFailure } from "../../../os/exec.ts";
import { shellLine } from "../../../os/shell.ts";
import { base64 } from "../common/calls.ts";
import { reachThrough } from "../common/remote-host.ts";
import { type Link, processLink, type Transport } from "../common/transport.ts";
import { openSshLink } from "./link.ts";
import { guardedSsh, type SshConfig, sshAsTyped } from "./settings.ts";

const SESSION_FORMAT = "#{session_name}:#{session_attached}:#{pane_current_command}:#{pane_current_path}";

/** sshd hands its command to the login shell, and this is text that sh, fish and csh all read alike. */
function forLoginShell(script: string): string {
  return `exec /bin/sh -c 'eval "$(echo ${base64(script)} | base64 -d)"' sh`;
}

export function sshRunner(config: SshConfig, local: Host): Runner {
  const { name } = config;
  let needsSystemSsh = false;
  const transport: Transport = {
    name,
    remedy: `Check that \`${shellLine([...sshAsTyped(config), name])}\` works without asking anything; a key with a passphrase needs \`ssh-add\`.`,
    async open(script): Promise<Link> {
      const link = needsSystemSsh ? undefined : await openSshLink(config, local, forLoginShell(script));
      needsSystemSsh = link === undefined;
      return link ?? processLink(transport.argv(script, { terminal: false }), local.env);
    },
    argv: (script, { terminal }) => [
      ...guardedSsh(config),
      ...["-o", "ClearAllForwardings=yes", "-e", "none"],
      ...(terminal ? ["-t"] : ["-T", "-o", "BatchMode=yes"]),
      name,
      forLoginShell(script),
    ],
  };
  const reach = reachThrough(transport);

  return {
    ...reach,
    description: "an SSH machine",
    capabilities: {},
    forwardPorts: (ports) => ({
      argv: [
        ...guardedSsh(config),
        // Through a shared connection the ports would stay open after the command has ended.
        ...["-N", "-S", "none", "-o", "BatchMode=yes", "-o", "ExitOnForwardFailure=yes"],
        ...ports.flatMap((port) => ["-L", `127.0.0.1:${port.local}:localhost:${port.remote}`]),
        name,
      ],
    }),
    async sessions(): Promise<RunnerSession[]> {
      const host = await reach.connect();
      const result = await host.exec({ argv: ["tmux", "-u", "list-sessions", "-F", SESSION_FORMAT] });
      if (result.exitCode !== 0 && !/no server running|No such file/.test(result.stderr)) {
        throw new CrewError(`Could not list the sessions on ${name}: ${describeFailure(result)}`, {
          remedy: "Check that tmux works there.",
        });
      }
      return [...result.stdout.matchAll(/^(.*?):(\d+):(.*?):(.*)$/gm)].map(
        ([, id = "", clients, command = "", directory = ""]) => ({ id, command, directory, active: clients !== "0" }),
      );
    },
    attach: async (id) => (await reach.connect()).interactive({ argv: ["tmux", "attach-session", "-t", `=${id}`] }),
  };
}
