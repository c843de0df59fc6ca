import { hostname as localName } from "node:os";
import { CrewError } from "../../../domain/errors.ts";
import type { Host } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";

export type SshConfig = { name: string; sshConfigFile?: string };

/** What the user's ssh config says about a runner. */
export interface SshSettings {
  hostname: string;
  port: number;
  user: string;
  identityFiles: string[];
  identitiesOnly: boolean;
  agent: string | undefined;
  /** A program whose input and output lead to the runner's sshd. */
  proxy: string[] | undefined;
  /** The runner as known_hosts names it. */
  knownAs: string;
  knownHostsFiles: string[];
}

export function sshAsTyped({ sshConfigFile }: SshConfig): string[] {
  return sshConfigFile === undefined ? ["ssh"] : ["ssh", "-F", sshConfigFile];
}

/** The system ssh, with the options that the user's config must not change. */
export function guardedSsh(config: SshConfig): string[] {
  const options = [
    "StrictHostKeyChecking=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "RemoteCommand=none",
    "ConnectTimeout=15",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=4",
  ];
  return [...sshAsTyped(config), ...options.flatMap((option) => ["-o", option])];
}

function jumpThrough(config: SshConfig, jumps: string, target: string): string[] {
  const hops = jumps.split(",");
  const last = (hops.pop() ?? "").replace(/^ssh:\/\//, "");
  const earlier = hops.length > 0 ? ["-J", hops.join(",")] : [];
  return [...guardedSsh(config), "-o", "BatchMode=yes", ...earlier, "-W", target, `ssh://${last}`];
}

export async function readSettings(config: SshConfig, local: Host): Promise<SshSettings> {
  const result = await local.exec({ argv: [...sshAsTyped(config), "-G", config.name] }, { timeoutMs: 10_000 });
  if (result.exitCode !== 0) {
    throw new CrewError(`Could not read the ssh config for ${config.name}: ${describeFailure(result)}`, {
      kind: "unavailable",
      remedy: "Install OpenSSH, and mend the config or remote.sshConfigFile.",
    });
  }
  const lines = result.stdout.split("\n");
  const all = (key: string): string[] =>
    lines.flatMap((line) => (line.startsWith(`${key} `) ? [line.slice(key.length + 1)] : []));
  const [hostname = config.name] = all("hostname");
  const [port = "22"] = all("port");
  const [user = local.user] = all("user");
  const [alias] = all("hostkeyalias");
  const tokens: Record<string, string> = {
    "%": "%",
    d: local.home,
    h: hostname,
    i: `${local.uid}`,
    k: alias ?? config.name,
    l: localName(),
    n: config.name,
    p: port,
    r: user,
    u: local.user,
  };
  const fill = (text: string): string => text.replace(/%(.)/g, (token, letter) => tokens[letter] ?? token);
  const path = (text: string): string =>
    fill(text.replace(/^~(?=\/)/, "%d")).replace(/\$\{?(\w+)\}?/g, (_, name) => local.env[name] ?? "");

  const [agent = "SSH_AUTH_SOCK"] = all("identityagent");
  const [jumps] = all("proxyjump");
  const [proxyCommand] = all("proxycommand");
  const byCommand = proxyCommand === undefined ? undefined : ["/bin/sh", "-c", `exec ${fill(proxyCommand)}`];
  return {
    hostname,
    port: Number(port),
    user,
    identityFiles: all("identityfile").map(path),
    identitiesOnly: all("identitiesonly")[0] === "yes",
    agent: agent === "none" ? undefined : (agent === "SSH_AUTH_SOCK" ? local.env[agent] : path(agent)) || undefined,
    proxy: jumps === undefined ? byCommand : jumpThrough(config, jumps, `[${hostname}]:${port}`),
    knownAs: alias ?? (port === "22" ? hostname : `[${hostname}]:${port}`),
    // ssh prints these unquoted, so only the start of a path shows where one ends.
    knownHostsFiles: [...all("userknownhostsfile"), ...all("globalknownhostsfile")]
      .flatMap((files) => files.split(/ (?=[/~])/))
      .map(path),
  };
}
