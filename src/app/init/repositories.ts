import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Dialogue } from "../../domain/dialogue.ts";
import { badInput, explain } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import { expandHome } from "../../os/paths.ts";
import { folderNamed, withTilde } from "../../os/setup-files.ts";
import { isClone, type Placement, placeClone, placeNewClone, placeTyped, repositoryTop } from "../repos/clones.ts";
import { busiestProjectDir, findClones, projectDirOf } from "./find-clones.ts";

export type CloneFlags = { projectDir?: string; repo?: string[]; clone?: string[] };
type Clones = { projectDir: string; placements: Placement[] };

/** A home folder that is itself a clone holds dotfiles, not work. */
function cloneAround(folder: string, host: Host): string | undefined {
  const top = repositoryTop(folder);
  return top !== undefined && top !== host.home && isClone(top) ? top : undefined;
}

async function askProjectDir(dialogue: Dialogue, options: CloneFlags, host: Host): Promise<string> {
  const named = options.repo?.map((typed) => resolve(expandHome(typed))).find((path) => existsSync(path));
  const near = cloneAround(named ?? process.cwd(), host);
  if (options.projectDir === undefined && named && near) return projectDirOf(near);
  const propose = (): string =>
    withTilde(near ? projectDirOf(near) : (busiestProjectDir(findClones(host.home, 4)) ?? join(host.home, "dev")));
  const question = { message: "Which folder holds your clones?", flag: "--project-dir <path>" };
  const folder = folderNamed(options.projectDir ?? (await dialogue.text({ ...question, proposal: propose() })));
  // Worktrees go beside their clone, so the clone itself cannot be the folder.
  return folder !== host.home && isClone(folder) ? projectDirOf(folder) : folder;
}

async function askForOne(dialogue: Dialogue, host: Host, projectDir: string): Promise<Placement> {
  const message = `There is no clone in ${withTilde(projectDir)}. Give a clone's path, or owner/repo to clone it`;
  for (;;) {
    const typed = await dialogue.text({ message, flag: "--repo <path> or --clone <owner/repo>" });
    try {
      const isPath = /^[~./]/.test(typed) || existsSync(typed);
      return isPath ? placeClone(folderNamed(typed), projectDir) : await placeNewClone(host, typed, projectDir);
    } catch (error) {
      dialogue.tell({ event: "warning", message: explain(error) });
    }
  }
}

async function askClones(dialogue: Dialogue, host: Host, projectDir: string): Promise<Placement[]> {
  const names = findClones(projectDir, 2)
    .map((clone) => relative(projectDir, clone))
    .sort();
  if (names.length === 0) return [await askForOne(dialogue, host, projectDir)];
  dialogue.tell({ event: "found", message: `Clones in ${withTilde(projectDir)}: ${names.length}`, clones: names });
  const here = names.filter((name) => join(projectDir, name) === cloneAround(process.cwd(), host));
  const proposal = [here, names].find((each) => each.length === 1);
  const question = { message: "In which repositories may agents work?", flag: "--repo <path or name>", proposal };
  const chosen = await dialogue.selectMany(
    question,
    names.map((value) => ({ value })),
  );
  return chosen.map((name) => placeClone(join(projectDir, name), projectDir));
}

export async function askRepositories(dialogue: Dialogue, options: CloneFlags, host: Host): Promise<Clones> {
  const projectDir = await askProjectDir(dialogue, options, host);
  const given = [
    ...(options.repo ?? []).map((typed) => placeTyped(typed, projectDir)),
    ...(await Promise.all((options.clone ?? []).map((source) => placeNewClone(host, source, projectDir)))),
  ];
  const byName = new Map<string, Placement>();
  for (const placement of given.length > 0 ? given : await askClones(dialogue, host, projectDir)) {
    const earlier = byName.get(placement.name);
    if (earlier && earlier.linkTo !== placement.linkTo) {
      const remedy = `Leave one out, and link it into ${projectDir} under another name.`;
      throw badInput(`Two repositories would both be named ${placement.name}`, remedy);
    }
    byName.set(placement.name, placement);
  }
  return { projectDir, placements: [...byName.values()] };
}
