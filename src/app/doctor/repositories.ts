import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Check, trying } from "../../domain/check.ts";
import type { ForgeRepository } from "../../domain/forge.ts";
import type { Host } from "../../domain/host.ts";
import type { Site } from "../../domain/site.ts";
import type { Crew } from "../../engine/crew.ts";
import { trialChecks } from "../repos/last-trial.ts";
import { checkGitIdentity, checkPush, requireClone } from "./git.ts";

async function checkRepository(crew: Crew, site: Site, repository: string, offline: boolean): Promise<Check[]> {
  const { config } = crew;
  const clone = join(config.workspace.projectDir, repository);
  if (offline) {
    await requireClone(site.host, clone, config.git.remote);
    return [
      { name: `repository ${repository}`, result: "pass", detail: clone },
      ...trialChecks(crew, repository, undefined),
    ];
  }
  // They share one fetch, whose failure the check reports.
  const [checks, base] = await Promise.all([
    site.worktrees.check(repository),
    site.worktrees.fetchBase(repository).catch(() => undefined),
  ]);
  if (base !== undefined) checks.push(...trialChecks(crew, repository, base));
  if (base === undefined || config.delivery === "branch") return checks;
  return [...checks, await checkPush(site.host, config.git, { repository, clone, commit: base.commit })];
}

export async function repositoryChecks(crew: Crew, site: Site, offline: boolean): Promise<Check[]> {
  const checks = crew.config.workspace.knownRepositories.map((repository) =>
    trying(`repository ${repository}`, () => checkRepository(crew, site, repository, offline)),
  );
  return (await Promise.all(checks)).flat();
}

export function identityCheck({ config }: Crew, host: Host): Promise<Check> {
  const { projectDir, knownRepositories } = config.workspace;
  const clones = knownRepositories.map((name) => join(projectDir, name)).filter((clone) => existsSync(clone));
  return checkGitIdentity(host, clones.length > 0 ? clones : ["/"]);
}

/** Where delivery will open pull requests. A clone whose remote cannot be read has a failed check of its own. */
export async function forgeRepositories(crew: Crew): Promise<ForgeRepository[]> {
  const { delivery, workspace, git } = crew.config;
  if (delivery === "branch") return [];
  const forge = await crew.forge();
  const located = workspace.knownRepositories.map((name) =>
    crew.branches.remoteUrl(name, git.remote).then(
      (url) => forge.locate(url),
      () => undefined,
    ),
  );
  return (await Promise.all(located)).filter((repository) => repository !== undefined);
}

export async function forgeChecks(crew: Crew, offline: boolean): Promise<Check[]> {
  return (await crew.forge()).check(await forgeRepositories(crew), { offline });
}
