import { posix } from "node:path";
import type { SandboxConfig } from "../domain/config.ts";
import { runnerSettings } from "../domain/runner.ts";
import type { Egress, Sandbox } from "../domain/sandbox.ts";
import type { Site } from "../domain/site.ts";
import { openEgress } from "../egress/egress.ts";
import { openPolicyEgress } from "../egress/provider-policy.ts";
import { configDir } from "../os/paths.ts";
import { openSandbox } from "../wiring.ts";
import { gitHosts } from "./clones.ts";
import type { RunnerContext } from "./context.ts";
import { restMarker, runnerTerminal } from "./terminal.ts";
import { runnerWorktrees } from "./worktrees.ts";

/** `~` in the config means the runner's home there. `sandbox.kind` is about this machine alone. */
function sandboxConfig({ crew, runner, host, local }: RunnerContext): SandboxConfig {
  const moved = (path: string): string =>
    `${path}/`.startsWith(`${local.home}/`) ? host.home + path.slice(local.home.length) : path;
  const { sandbox } = crew.config;
  return {
    ...sandbox,
    kind: "auto",
    readable: [...sandbox.readable.map(moved), ...(runner.capabilities.toolchains ?? [])],
    writable: sandbox.writable.map(moved),
  };
}

async function sandboxOn(context: RunnerContext): Promise<Sandbox> {
  const { crew, runner, host, repoRoot, worktreeRoot } = context;
  const hasNetworkPolicy = runner.capabilities.applyNetworkPolicy !== undefined;
  if (!runnerSettings(crew.config.remote, host.name).isSandbox) {
    const roots = [repoRoot, worktreeRoot].filter((root) => root !== host.home);
    const hidden = [...roots, host.stateDir, configDir(host.env)];
    const sandbox = await openSandbox(host, sandboxConfig(context), hidden, { hasNetworkPolicy });
    if (!hasNetworkPolicy) return sandbox;
    const remedy = `Run \`crew remote setup ${host.name}\`, which installs it. If it cannot run there, \`isSandbox: true\` in remote.runners does without, and lets agents read and change the runner's logins.`;
    return {
      ...sandbox,
      check: () => sandbox.check().then((check) => (check.result === "fail" ? { ...check, remedy } : check)),
    };
  }
  return {
    ...(await openSandbox(host, { ...sandboxConfig(context), kind: "none" }, [])),
    // Not `none`, under which agents keep asking for approval.
    kind: "machine",
    usesProxy: hasNetworkPolicy,
    check: async () => ({ name: "sandbox", result: "pass", detail: "the machine itself" }),
  };
}

function egressOn(context: RunnerContext): Egress {
  const { crew, runner, host, env } = context;
  const options = { hostPorts: crew.config.sandbox.hostPorts, allowHosts: crew.config.sandbox.allowHosts, env };
  const apply = runner.capabilities.applyNetworkPolicy;
  if (apply === undefined) return openEgress(host, options);
  return openPolicyEgress(host, { ...options, apply, ownHosts: () => gitHosts(context) });
}

/** Rejects when the runner does not answer. */
export async function openRunnerSite(
  given: Pick<RunnerContext, "crew" | "runner" | "local" | "env">,
): Promise<Omit<Site, "agent">> {
  const { crew, runner } = given;
  const host = await runner.connect();
  const settings = runnerSettings(crew.config.remote, host.name);
  const repoRoot = posix.resolve(host.home, settings.repoRoot);
  const context = { ...given, host, repoRoot, worktreeRoot: posix.resolve(host.home, settings.worktreeRoot) };
  const sandbox = await sandboxOn(context);
  const egress = egressOn(context);
  return {
    host,
    sandbox,
    egress,
    terminal: runnerTerminal(context),
    worktrees: runnerWorktrees(context, sandbox, egress),
    capabilities: { watchesFiles: false, keepsSpares: false, sleeps: runner.capabilities.keepAwake !== undefined },
    isLinked: runner.isLinked,
    close: runner.close,
    keepAwake: (name) => runner.capabilities.keepAwake?.(name, restMarker(host, name)),
  };
}
