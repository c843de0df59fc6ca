import { posix } from "node:path";
import { type Check, failure } from "../../domain/check.ts";
import type { Site } from "../../domain/site.ts";
import type { Crew } from "../../engine/crew.ts";
import { checkStores } from "../../jobs/installs/stores.ts";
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
  try {
    const site = await crew.site(runner);
    const own = await (await crew.runner(runner)).check();
    const parts = Object.entries({ ...ESSENTIALS, ...more }).map(([name, check]) =>
      check(site).catch((error: unknown) => failure(name, error, setUp)),
    );
    const found = (await Promise.all(parts)).flat();
    return [...own, ...found.map((check) => ({ ...check, name: `${heading}, ${check.name}` }))];
  } catch (error) {
    return [failure(heading, error, setUp)];
  }
}

/** Nothing unless runners are configured. Of the models, only the default is tried: tickets may name no other. */
export async function runnerChecks(crew: Crew): Promise<Check[]> {
  const { models, workspace, installs } = crew.config;
  const more: Record<string, Part> = { agent: async (site) => (await site.agent(models.default)).check() };
  more.installs = ({ host, sandbox, worktrees }) =>
    checkStores(host, sandbox, posix.dirname(worktrees.locate("any", "any").path), installs.maximumMegabytes);
  for (const name of workspace.knownRepositories) more[`repository ${name}`] = (site) => site.worktrees.check(name);
  const checks = runnerNames(crew.config, crew.stateDir).map((runner) => checkRunner(crew, runner, more));
  return (await Promise.all(checks)).flat();
}
