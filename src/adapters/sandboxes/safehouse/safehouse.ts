import { createHash } from "node:crypto";
import type { Check } from "../../../domain/check.ts";
import type { SandboxConfig } from "../../../domain/config.ts";
import type { Command, FileWrite, Host, PreparedCommand } from "../../../domain/host.ts";
import type { Sandbox, SandboxPolicy } from "../../../domain/sandbox.ts";
import { describeFailure } from "../../../os/exec.ts";
import { grantPaths } from "../../../os/grant-paths.ts";
import { scriptText, shellCommand } from "../../../os/shell.ts";
import { takeLease, withConfiguredPaths } from "../common/access.ts";
import { baseEnvironment, confinedEnvironment, proxyEnvironment, QUIET_NODE } from "../common/environment.ts";
import { readNpmSettings } from "../common/npm-settings.ts";
import { appendedProfile, openPorts } from "./profile.ts";
import enter from "./sh/enter.sh";

const STARTS_WITH_SAFEHOUSE = /^\s*(\S*\/)?safehouse(\s|$)/;
/** The keys that signing needs are out of reach. */
const NO_SIGNING = "'commit.gpgsign=false' 'tag.gpgsign=false'";
/** Closed even if nothing listens there at launch, since it may later. */
const SERVICE_PORTS = [
  // SQL Server, Oracle, MySQL, PostgreSQL and its pooler, CockroachDB, Supabase, ClickHouse
  ...[1433, 1521, 3306, 33060, 5432, 5433, 6432, 26257, 54321, 54322, 8123],
  // Redis, Memcached, MongoDB, CouchDB, Cassandra, Elasticsearch, Neo4j, InfluxDB, etcd, RabbitMQ, Kafka
  ...[6379, 11211, 27017, 5984, 9042, 9200, 9300, 7474, 7687, 8086, 2379, 5672, 9092],
  // Docker, Kubernetes
  ...[2375, 2376, 2377, 6443],
  // The debuggers of Chrome, Node, Bun, Java, Python, Go and PHP, and Android's
  ...[9222, 9229, 9230, 6499, 5005, 5678, 2345, 9003, 5037],
];

/** Named after its content, since a run's commands share the directory and may start together. */
function controlFile(policy: SandboxPolicy, extension: string, content: string): FileWrite {
  const digest = createHash("sha256").update(content).digest("hex").slice(0, 16);
  return { path: `${policy.controlDir}/sandbox-${digest}.${extension}`, content };
}

/** Safehouse's lists are split at colons; the appended profile grants a path that has one. */
const listOf = (paths: readonly string[]): string => paths.filter((path) => !path.includes(":")).join(":");

export async function openSafehouse(host: Host, config: SandboxConfig, hidden: readonly string[]): Promise<Sandbox> {
  const npm = await readNpmSettings(host, config.hostPorts);
  const base = { ...baseEnvironment(host, ["TMPDIR", ...config.env]), GIT_CONFIG_PARAMETERS: NO_SIGNING };

  function wrap(command: Command, policy: SandboxPolicy): PreparedCommand {
    const { network } = policy;
    const given = { ...base, ...proxyEnvironment(network), ...command.env };
    const npmrc = controlFile(policy, "npmrc", npm.render(given));
    const preload = controlFile(policy, "cjs", QUIET_NODE);
    const env = {
      NPM_CONFIG_USERCONFIG: npmrc.path,
      ...given,
      ...(network && confinedEnvironment(given, preload.path)),
    };
    const access = withConfiguredPaths(policy, config, host.home);
    access.readable.push(npmrc.path, preload.path, ...npm.certificates, ...(npm.cafile ? [npm.cafile] : []));
    if (policy.home) access.writable.push(policy.home);
    const profile = controlFile(
      policy,
      "sb",
      appendedProfile(access, { home: host.home, hidden, loopbackPorts: npm.loopbackPorts }),
    );
    const loopbackRules = network && `${profile.path}.loopback`;
    const script = scriptText(enter, {
      loopback_rules: loopbackRules,
      open_ports: openPorts(policy, npm.loopbackPorts).join(" "),
      service_ports: SERVICE_PORTS.join(" "),
      proxy_ready: network && grantPaths(network.directory).ready,
      proxy_port: network?.proxyPort,
      writable: listOf(access.writable),
      readable: listOf(access.readable),
      passed: Object.keys(env).join(","),
    });
    const lease = network ? `${takeLease(network)}\n` : "";
    const safehouse = [
      "safehouse",
      `--workdir=${command.cwd !== undefined && policy.writable.includes(command.cwd) ? command.cwd : ""}`,
      `--append-profile=${profile.path}`,
      ...(loopbackRules ? [`--append-profile=${loopbackRules}`] : []),
      // Safehouse picks an agent's grants by the program's name, which here is a shell's.
      ...(policy.agentCommand === undefined ? [] : ["--enable=all-agents"]),
      "--",
    ];
    const wrapsItself = STARTS_WITH_SAFEHOUSE.test(policy.agentCommand ?? "");
    const { argv } = shellCommand(lease + script, ...(wrapsItself ? [] : safehouse), ...command.argv);
    return { command: { argv, cwd: command.cwd, env, cleanEnv: true }, files: [npmrc, preload, profile] };
  }

  async function check(): Promise<Check> {
    const nothing = { readable: [], writable: [], overlays: [], protected: [], controlDir: `${host.stateDir}/checks` };
    const { command, files } = wrap({ ...shellCommand(":"), cwd: "/" }, nothing);
    await host.write(files);
    const result = await host.exec(command, { timeoutMs: 30_000 });
    if (result.exitCode === 0) return { name: "sandbox", result: "pass", detail: "Safehouse" };
    const isMissing = result.exitCode === 127;
    return {
      name: "sandbox",
      result: "fail",
      detail: isMissing ? "Safehouse is not installed" : `Safehouse cannot start a sandbox: ${describeFailure(result)}`,
      remedy: isMissing
        ? "Run: brew install eugene1g/safehouse/agent-safehouse"
        : "Run crew outside any other sandbox, and update Safehouse: brew upgrade agent-safehouse",
    };
  }

  return { kind: "safehouse", canMount: false, usesProxy: true, wrap, check };
}
