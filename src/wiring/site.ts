import { openAgent } from "../adapters/agents/registry.ts";
import { openSandbox } from "../adapters/sandboxes/registry.ts";
import { UNOPENED } from "../adapters/sandboxes/unopened.ts";
import { openTerminal } from "../adapters/terminals/registry.ts";
import { openEgress } from "../egress/egress.ts";
import type { ResolvedConfig } from "../model/config.ts";
import { CrewError } from "../model/errors.ts";
import type { Host } from "../model/host.ts";
import type { Site } from "../model/site.ts";
import { once } from "../os/memo.ts";
import { configDir } from "../os/paths.ts";
import { openWorktrees } from "../worktree/worktrees.ts";

export function agentsOn(host: Host, config: ResolvedConfig): Site["agent"] {
  return once(async (model) => {
    const definition = config.models.definitions[model];
    if (definition) return openAgent(host, definition);
    throw new CrewError(`The model ${model} is no longer in the config`, {
      remedy: "Put it back in models.definitions.",
    });
  });
}

/** What no sandbox may see, wherever it is. */
export function privateDirectories(host: Host, config: ResolvedConfig): string[] {
  const tickets = config.tickets ? [config.tickets.directory] : [];
  return [config.workspace.projectDir, host.stateDir, configDir(host.env), ...tickets];
}

export async function openLocalSite(
  host: Host,
  config: ResolvedConfig,
  env: NodeJS.ProcessEnv,
  { alsoHidden = [], onlyLooks }: { alsoHidden?: readonly string[]; onlyLooks?: boolean } = {},
): Promise<Site> {
  const [sandbox, terminal] = await Promise.all([
    onlyLooks ? UNOPENED : openSandbox(host, config.sandbox, [...privateDirectories(host, config), ...alsoHidden]),
    openTerminal(host, config.workspaceKind),
  ]);
  const { projectDir } = config.workspace;
  return {
    host,
    sandbox,
    terminal,
    egress: openEgress(host, { allowHosts: config.sandbox.allowHosts, env }),
    worktrees: openWorktrees({ host, sandbox, projectDir, git: config.git, branchPrefix: host.user }),
    agent: agentsOn(host, config),
  };
}
