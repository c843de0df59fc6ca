import type { Crew } from "../../engine/crew.ts";
import type { Check } from "../../model/check.ts";
import { CrewError } from "../../model/errors.ts";
import type { Site } from "../../model/site.ts";
import { runnerNames } from "./names.ts";

function failure(name: string, runner: string, error: unknown): Check[] {
  const detail = error instanceof Error ? error.message : String(error);
  const remedy = (error instanceof CrewError && error.remedy) || `Run \`crew remote setup ${runner}\`.`;
  return [{ name, result: "fail", detail, remedy }];
}

async function checkGit({ host }: Site): Promise<Check[]> {
  const { exitCode, stdout } = await host.exec({ argv: ["git", "--version"] });
  if (exitCode === 0) return [{ name: "git", result: "pass", detail: stdout.trim() }];
  return [{ name: "git", result: "fail", detail: "git is not installed", remedy: "Install git there." }];
}

type Part = (site: Site) => Promise<Check | Check[]>;

/** What crew itself needs on a runner. */
const ESSENTIALS: Record<string, Part> = {
  git: checkGit,
  terminal: (site) => site.terminal.check(),
  sandbox: (site) => site.sandbox.check(),
  network: async (site) => (site.sandbox.usesProxy ? site.egress.check() : []),
};

export async function checkRunner(crew: Crew, runner: string, more: Record<string, Part> = {}): Promise<Check[]> {
  const heading = `runner ${runner}`;
  let site: Site;
  try {
    site = await crew.site(runner);
  } catch (error) {
    return failure(heading, runner, error);
  }
  const parts = Object.entries({ ...ESSENTIALS, ...more }).map(([name, check]) =>
    check(site).catch((error: unknown) => failure(name, runner, error)),
  );
  const { user, platform, arch } = site.host;
  return [
    { name: heading, result: "pass", detail: `answers as ${user} (${platform}, ${arch})` },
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
