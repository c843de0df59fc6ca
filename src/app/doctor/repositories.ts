import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Check, trying } from "../../domain/check.ts";
import type { ForgeTarget } from "../../domain/forge.ts";
import type { Host } from "../../domain/host.ts";
import type { Site } from "../../domain/site.ts";
import type { Crew } from "../../engine/crew.ts";
import { forgeTarget, readRemotes } from "../../git/remotes.ts";
import { localHost } from "../../wiring.ts";
import { trialChecks } from "../repos/last-trial.ts";
import { checkFilters } from "./filters.ts";
import { checkGitIdentity, checkPush, checkSigning, requireClone } from "./git.ts";

/** Stands for a run's branch, of which git has no settings yet. */
const NEW_BRANCH = "crew-doctor";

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
  if (base === undefined) return checks;
  checks.push(...trialChecks(crew, repository, base));
  checks.push(...(await checkFilters(crew, repository, base)), ...(await checkSigning(site.host, repository, clone)));
  if (config.delivery === "branch") return checks;
  const { push: remote } = await readRemotes(site.host, clone, config.git.remote, NEW_BRANCH);
  return [...checks, await checkPush(site.host, config.git, { repository, clone, remote, commit: base.commit })];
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

/** A clone whose remotes cannot be read has a failed check of its own. */
async function locateAll(crew: Crew): Promise<{ name: string; target: ForgeTarget | { unknown: string } }[]> {
  const { delivery, workspace, git } = crew.config;
  if (delivery === "branch") return [];
  const forge = await crew.forge();
  const located = workspace.knownRepositories.map((name) =>
    readRemotes(localHost(), join(workspace.projectDir, name), git.remote, NEW_BRANCH).then(
      async (remotes) => [{ name, target: await forgeTarget(forge, remotes) }],
      () => [],
    ),
  );
  return (await Promise.all(located)).flat();
}

/** Where delivery will open pull requests. */
export async function forgeRepositories(crew: Crew): Promise<ForgeTarget[]> {
  return (await locateAll(crew)).flatMap(({ target }) => ("unknown" in target ? [] : [target]));
}

export async function forgeChecks(crew: Crew, offline: boolean): Promise<Check[]> {
  const located = await locateAll(crew);
  const unknown = located.flatMap(({ name, target }): Check[] => {
    if (!("unknown" in target)) return [];
    const detail = `${target.unknown}, so branches are pushed but get no pull request`;
    const remedy = `For GitHub Enterprise, run \`gh auth login --hostname <server>\`. Otherwise open them yourself, or set delivery to "branch".`;
    return [{ name: `pull requests for ${name}`, result: "warn", detail, remedy }];
  });
  const known = located.flatMap(({ target }) => ("unknown" in target ? [] : [target]));
  return [...unknown, ...(await (await crew.forge()).check(known, { offline }))];
}
