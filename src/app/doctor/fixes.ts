import { chmodSync, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { loadConfig } from "../../config/load.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import { CrewError, explain } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import type { Step } from "../../domain/tracker-kind.ts";
import { isOnPath } from "../../os/on-path.ts";
import { packageRoot } from "../../os/paths.ts";
import { FORGE_PROGRAMS, localHost, trackerKind } from "../../wiring.ts";
import { agentsOn } from "../sites.ts";
import { openForChecks } from "./doctor.ts";
import { installedModels } from "./models.ts";
import { forgeRepositories } from "./repositories.ts";

export interface FixOutcome {
  action: string;
  result: "planned" | "done" | "failed";
  problem?: string;
}

function secretFileFixes({ source }: ResolvedConfig): Step[] {
  return source.secretFiles.flatMap((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || [0o600, 0o400].includes(stats.mode & 0o777)) return [];
    return { action: `make ${file} private (mode 0600)`, apply: () => chmodSync(file, 0o600) };
  });
}

function folderFixes({ source, workspace }: ResolvedConfig): Step[] {
  return [workspace.projectDir, ...source.folders]
    .filter((folder) => !existsSync(folder))
    .map((folder) => ({ action: `make the folder ${folder}`, apply: () => mkdirSync(folder, { recursive: true }) }));
}

async function trackerFixes(host: Host, config: ResolvedConfig): Promise<Step[]> {
  const { kind, options } = config.source;
  const { fixes } = await trackerKind(kind).setup();
  return fixes?.({ options, env: process.env }, () => installedModels(config, agentsOn(host, config))) ?? [];
}

async function neededPrograms(host: Host, config: ResolvedConfig | undefined): Promise<string[]> {
  const terminal = config?.workspaceKind ?? "auto";
  const usesTmux = terminal === "tmux" || (terminal === "auto" && !(await isOnPath(host, "cmux")));
  const usesBubblewrap = host.platform === "linux" && ["auto", "bubblewrap"].includes(config?.sandbox.kind ?? "auto");
  const onForge = config ? await forgeRepositories(openForChecks(config)) : [];
  return [
    "git",
    "ps",
    ...(usesTmux ? ["tmux"] : []),
    ...(usesBubblewrap ? ["bwrap", "socat"] : []),
    ...(onForge.length > 0 ? FORGE_PROGRAMS : []),
  ];
}

async function programFixes(host: Host, config: ResolvedConfig | undefined): Promise<Step[]> {
  const needed = await neededPrograms(host, config);
  const present = await Promise.all(needed.map((program) => isOnPath(host, program)));
  const missing = needed.filter((_, index) => !present[index]);
  if (missing.length === 0) return [];
  async function apply(): Promise<void> {
    // It has the terminal, to ask before it uses sudo, and prints only to stderr.
    const script = join(packageRoot(), "scripts/setup-tools.sh");
    const options = { stdio: "inherit", reject: false, env: host.env, extendEnv: false } as const;
    if ((await execa("/bin/sh", [script, ...missing], options)).failed) throw new CrewError("see the lines above");
  }
  return [{ action: `install ${missing.join(", ")} with the system's package manager`, apply }];
}

/** Mends what can be mended without losing anything. What cannot even be looked at is left for the checks to report. */
export async function mend(options: { offline?: boolean; dryRun?: boolean }): Promise<FixOutcome[]> {
  const host = localHost();
  const config = (await loadConfig().catch(() => undefined))?.config;
  // In turn: a tracker can be asked only once its secrets' files are private.
  const finders = [
    async () => (config ? secretFileFixes(config) : []),
    async () => (config ? folderFixes(config) : []),
    async () => (options.offline ? [] : programFixes(host, config)),
    async () => (options.offline || !config ? [] : trackerFixes(host, config)),
  ];
  const outcomes: FixOutcome[] = [];
  for (const find of finders) {
    for (const { action, apply } of await find().catch(() => [])) {
      try {
        if (!options.dryRun) await apply();
        outcomes.push({ action, result: options.dryRun ? "planned" : "done" });
      } catch (error) {
        outcomes.push({ action, result: "failed", problem: explain(error) });
      }
    }
  }
  return outcomes;
}
