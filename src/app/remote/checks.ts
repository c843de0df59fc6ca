import type { Check } from "../../domain/check.ts";
import { failure } from "../../domain/check.ts";
import type { Site } from "../../domain/site.ts";
import type { Crew } from "../../engine/crew.ts";
import { runnerNames } from "../../remote/names.ts";
import { checkGitVersion } from "../doctor/git.ts";

type Part = (site: Site) => Promise<Check | Check[]>;

/** What crew itself needs on a runner. */
const ESSENTIALS: Record<string, Part> = {
  git: (site) => checkGitVersion(site.host),
  terminal: (site) => site.terminal.check(),
  sandbox: (site) => site.sandbox.check(),
  network: async (site) => (site.sandbox.usesProxy ? site.egress.check() : []),
};

export async function checkRunner(crew: Crew, runner: string, more: Record<string, Part> = {}): Promise<Check[]> {
  const heading = `runner ${runner}`;
  const setUp = `Run \`crew remote setup ${runner}\`.`;
  let site: Site;
  let own: Check[];
  try {
    site = await crew.site(runner);
    own = await (await crew.runner(runner)).check();
  } catch (error) {
    return [failure(heading, error, setUp)];
  }
  const parts = Object.entries({ ...ESSENTIALS, ...more }).map(([name, check]) =>
    check(site).catch((error: unknown) => failure(name, error, setUp)),
  );
  return [
    ...own,
    ...(await Promise.all(parts)).flat().map((check) => ({ ...check, name: `${heading}, ${check.name}` })),
  ];
}

/** Nothing unless runners are configured. Of the models, only the default is tried: tickets may name no other. */
export async function runnerChecks(crew: Crew): Promise<Check[]> {
  const { models, workspace } = crew.config;
  const more: Record<string, Part> = { agent: async (site) => (await site.agent(models.default)).check() };
  for (const name of workspace.knownRepositories) more[`repository ${name}`] = (site) => site.worktrees.check(name);
  const checks = runnerNames(crew.config, crew.stateDir).map((runner) => checkRunner(crew, runner, more));
  return (await Promise.all(checks)).flat();
}
