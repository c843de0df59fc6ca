import { join } from "node:path";
import { requireClone } from "../../../../app/doctor/git.ts";
import {
  describePlacement,
  type Placement,
  place,
  placeNewClone,
  placeTyped,
  realPath,
} from "../../../../app/repos/clones.ts";
import { saveSource, sourceWith } from "../../../../app/repos/config-file.ts";
import { loadConfig } from "../../../../config/load.ts";
import { localHost } from "../../../../wiring.ts";
import { say } from "../../../terminal/output.ts";
import type { Handler } from "../../command.ts";

async function register(placement: Placement, dryRun = false): Promise<number> {
  const { name, linkTo } = placement;
  const edit = async (): Promise<{ path: string; remote: string; source: string | undefined }> => {
    const { config, path } = await loadConfig();
    const isKnown = config.workspace.knownRepositories.includes(name);
    return { path, remote: config.git.remote, source: isKnown ? undefined : await sourceWith(name, path, config) };
  };
  const planned = await edit();
  const action = describePlacement(placement);
  if (dryRun && action) say(`Would ${action}.`);
  if (!dryRun) await place(placement, planned.remote);
  if (!dryRun && linkTo) say(`Linked ${placement.path} to ${linkTo}, which stays where it is.`);
  // Cloning takes a while, and the config may have been edited meanwhile.
  const { path, source } = action && !dryRun ? await edit() : planned;
  if (source !== undefined && !dryRun) saveSource(path, source);
  if (source === undefined) say(`${name} is already in ${path}.`);
  else say(dryRun ? `Would add ${name} to ${path}.` : `Added ${name} to ${path}. Tickets can now name it.`);
  return 0;
}

export const add: Handler<{ dryRun?: boolean }> = async ([typed = ""], { dryRun }) => {
  const { workspace, git } = (await loadConfig()).config;
  const placement = placeTyped(typed, workspace.projectDir);
  await requireClone(localHost(), placement.linkTo ?? placement.path, git.remote);
  const real = realPath(placement.linkTo ?? placement.path);
  const known = workspace.knownRepositories.map((name) => ({ name, path: join(workspace.projectDir, name) }));
  return register(known.find(({ path }) => realPath(path) === real) ?? placement, dryRun);
};

export const clone: Handler<{ dryRun?: boolean }> = async ([source = ""], { dryRun }) => {
  const { workspace } = (await loadConfig()).config;
  return register(await placeNewClone(localHost(), source.trim(), workspace.projectDir), dryRun);
};
