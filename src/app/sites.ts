import pMemoize from "p-memoize";
import type { ResolvedConfig } from "../domain/config.ts";
import { CrewError } from "../domain/errors.ts";
import { type Host, LOCAL_HOST } from "../domain/host.ts";
import { runnerSettings } from "../domain/runner.ts";
import type { Site } from "../domain/site.ts";
import { openEgress } from "../egress/egress.ts";
import type { Crew } from "../engine/crew.ts";
import { notingSite } from "../engine/outgoing/noting-site.ts";
import { openWorktrees } from "../git/worktrees.ts";
import { configDir } from "../os/paths.ts";
import { openAgent, openRunner, openSandbox, openTerminal, UNOPENED } from "../wiring.ts";

export function agentsOn(host: Host, config: ResolvedConfig): Site["agent"] {
  return pMemoize(async (model) => {
    const definition = config.models.definitions[model];
    if (definition) return openAgent(host, definition);
    throw new CrewError(`The model ${model} is no longer in the config`, {
      remedy: "Put it back in models.definitions.",
    });
  });
}

/** What no sandbox may see, wherever it is. */
export function privateDirectories(host: Host, config: ResolvedConfig): string[] {
  return [config.workspace.projectDir, host.stateDir, configDir(host.env), ...config.source.folders];
}

interface LocalOptions {
  alsoHidden?: readonly string[];
  onlyLooks?: boolean;
}

export async function openLocalSite(
  host: Host,
  config: ResolvedConfig,
  env: NodeJS.ProcessEnv,
  { alsoHidden = [], onlyLooks }: LocalOptions = {},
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
    egress: openEgress(host, { ...config.sandbox, env }),
    worktrees: openWorktrees({ host, sandbox, projectDir, git: config.git, branchPrefix: host.user }),
    agent: agentsOn(host, config),
    capabilities: { watchesFiles: true, keepsSpares: true, sleeps: false },
    isLinked: () => true,
    close: () => {},
  };
}

type SitesOptions = LocalOptions & { host: Host; env: NodeJS.ProcessEnv };

export function openSites(crewOf: () => Crew, options: SitesOptions): Pick<Crew, "runner" | "site"> {
  const { host, env } = options;
  const runner: Crew["runner"] = pMemoize((name) => openRunner(runnerSettings(crewOf().config.remote, name), host));
  async function openSite(name: string): Promise<Site> {
    const crew = crewOf();
    if (name === LOCAL_HOST) return openLocalSite(host, crew.config, env, options);
    const { openRunnerSite } = await import("../remote/site.ts");
    const site = await openRunnerSite({ crew, runner: await runner(name), local: host, env });
    return { ...site, agent: agentsOn(site.host, crew.config) };
  }
  return { runner, site: pMemoize(async (name) => notingSite(crewOf(), await openSite(name))) };
}
