import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../../config/load.ts";
import { checkoutOf } from "../../domain/run.ts";
import { localHost } from "../../wiring.ts";
import type { Crew } from "../crew.ts";
import { requireClone } from "../doctor/git.ts";
import { describePlacement, isClone, type Placement, place, placeNewClone, placeTyped, realPath } from "./clones.ts";
import { saveSource, sourceWith } from "./config-file.ts";

interface KnownRepository {
  name: string;
  path: string;
  cloned: boolean;
  remote: string | null;
  problem?: string;
  runs: number;
}

function whyNoRemote(clone: string, remote: string): Promise<string> {
  return requireClone(localHost(), clone, remote).then(
    () => `${remote} has no address`,
    (error: Error) => error.message.replace(`${clone} has `, ""),
  );
}

export function listRepositories(crew: Crew): Promise<KnownRepository[]> {
  const { workspace, git } = crew.config;
  const inUse = crew.runs.list().runs.map((run) => checkoutOf(run).repository);
  return Promise.all(
    workspace.knownRepositories.map(async (name) => {
      const path = join(workspace.projectDir, name);
      const cloned = isClone(path);
      const remote = cloned ? await crew.branches.remoteUrl(name, git.remote).then(crew.redact, () => null) : null;
      const problem = remote === null && existsSync(path) ? await whyNoRemote(path, git.remote) : undefined;
      return { name, path, cloned, remote, problem, runs: inUse.filter((each) => each === name).length };
    }),
  );
}

/** A clone that the config already has, under whatever name, keeps that name. */
export async function planAdding(typed: string): Promise<Placement> {
  const { workspace, git } = (await loadConfig()).config;
  const placement = placeTyped(typed, workspace.projectDir);
  await requireClone(localHost(), placement.linkTo ?? placement.path, git.remote);
  const real = realPath(placement.linkTo ?? placement.path);
  const known = workspace.knownRepositories.map((name) => ({ name, path: join(workspace.projectDir, name) }));
  return known.find(({ path }) => realPath(path) === real) ?? placement;
}

export async function planCloning(source: string): Promise<Placement> {
  return placeNewClone(localHost(), source.trim(), (await loadConfig()).config.workspace.projectDir);
}

/** Puts the repository in its place, and in the config at `path` unless it `wasKnown`. */
export async function register(placement: Placement, dryRun: boolean): Promise<{ path: string; wasKnown: boolean }> {
  const edit = async (): Promise<{ path: string; remote: string; source: string | undefined }> => {
    const { config, path } = await loadConfig();
    const source = config.workspace.knownRepositories.includes(placement.name)
      ? undefined
      : await sourceWith(placement.name, path, config);
    return { path, remote: config.git.remote, source };
  };
  const planned = await edit();
  if (!dryRun) await place(placement, planned.remote);
  // Cloning takes a while, and the config may have been edited meanwhile.
  const { path, source } = describePlacement(placement) && !dryRun ? await edit() : planned;
  if (source !== undefined && !dryRun) saveSource(path, source);
  return { path, wasKnown: source === undefined };
}
