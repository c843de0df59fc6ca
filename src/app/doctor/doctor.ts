import { loadConfig } from "../../config/load.ts";
import { type Check, failure, trying } from "../../domain/check.ts";
import type { ResolvedConfig, SandboxConfig } from "../../domain/config.ts";
import type { Host } from "../../domain/host.ts";
import type { Crew } from "../../engine/crew.ts";
import { checkStores } from "../../jobs/installs/stores.ts";
import { FORGE_PROGRAMS, localHost, openSandbox, openTerminal, trackerKind } from "../../wiring.ts";
import { openCrew } from "../open.ts";
import { runnerChecks } from "../remote/checks.ts";
import { agentsOn, openLocalSite, privateDirectories } from "../sites.ts";
import { checkGitIdentity, checkGitVersion } from "./git.ts";
import { installedModels, modelChecks } from "./models.ts";
import { forgeChecks, identityCheck, repositoryChecks } from "./repositories.ts";

export interface CheckOptions {
  /** Leaves out whatever would use the network. */
  offline?: boolean;
}

const DEFAULT_SANDBOX: SandboxConfig = {
  kind: "auto",
  readable: [],
  writable: [],
  env: [],
  allowHosts: [],
  hostPorts: [],
};

async function recordChecks(crew: Crew): Promise<Check[]> {
  return crew.runs.list().damaged.map(({ name, problem }) => ({
    name: "run records",
    result: "fail",
    detail: problem,
    remedy: `\`crew cleanup ${name}\` saves its work and clears it.`,
  }));
}

/** These can be tried without a config. */
function machineChecks(host: Host, config?: ResolvedConfig): Promise<Check[]>[] {
  const hidden = config ? privateDirectories(host, config) : [];
  return [
    trying("terminal", async () => (await openTerminal(host, config?.workspaceKind ?? "auto")).check()),
    trying("sandbox", async () => (await openSandbox(host, config?.sandbox ?? DEFAULT_SANDBOX, hidden)).check()),
    trying("git", () => checkGitVersion(host)),
  ];
}

export async function crewChecks(crew: Crew, { offline = false }: CheckOptions = {}): Promise<Check[]> {
  const { config } = crew;
  const host = localHost();
  const agents = agentsOn(host, config);
  const tracker = await trackerKind(config.source.kind).setup();
  // A terminal or sandbox that cannot be opened must not hide what else is wrong.
  const site = openLocalSite(
    host,
    { ...config, workspaceKind: "auto", sandbox: { ...config.sandbox, kind: "none" } },
    process.env,
  );
  const checks = await Promise.all([
    tracker.check({ options: config.source.options, env: process.env }, () => installedModels(config, agents), offline),
    ...machineChecks(host, config),
    trying("installs", async () => {
      const sandbox = await openSandbox(host, config.sandbox, []).catch(() => ({ canMount: false }));
      // A demo's state is not the user's.
      return checkStores(
        { ...host, stateDir: crew.stateDir },
        sandbox,
        config.workspace.projectDir,
        config.installs.maximumMegabytes,
      );
    }),
    trying("git identity", () => identityCheck(crew, host)),
    config.sandbox.kind === "none" ? [] : trying("network", async () => (await site).egress.check()),
    trying("repositories", async () => repositoryChecks(crew, await site, offline)),
    trying(FORGE_PROGRAMS.join(", "), () => forgeChecks(crew, offline)),
    modelChecks(config, agents, offline),
    offline ? [] : trying("usage", () => crew.meter.check()),
    offline ? [] : trying("runners", () => runnerChecks(crew)),
    crew.webhook?.check() ?? [],
    trying("run records", () => recordChecks(crew)),
  ]);
  return checks.flat().map((check) => ({ ...check, detail: crew.redact(check.detail) }));
}

export function openForChecks(config: ResolvedConfig): Crew {
  const quiet = { logToFile: false, print: () => {} };
  try {
    return openCrew(config, quiet);
  } catch {
    // A secret's file that cannot be read stops a crew from opening. The tracker's checks say so, and the rest is tried.
    return openCrew({ ...config, source: { ...config.source, secretFiles: [] } }, quiet);
  }
}

/** Everything that `crew doctor` tries. */
export async function allChecks(options: CheckOptions = {}): Promise<Check[]> {
  try {
    const { config, path } = await loadConfig();
    return [{ name: "config", result: "pass", detail: path }, ...(await crewChecks(openForChecks(config), options))];
  } catch (error) {
    const host = localHost();
    const others = await Promise.all([...machineChecks(host), checkGitIdentity(host, ["/"])]);
    return [failure("config", error), ...others.flat()];
  }
}
