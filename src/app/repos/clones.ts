import { existsSync, lstatSync, mkdirSync, realpathSync, statSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { execa } from "execa";
import { isRepository } from "../../domain/config/core.ts";
import { badInput, CrewError } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import { gitDirOf, pointedGitDir } from "../../git/git-dir.ts";
import { unlessMissing, unlessThrown } from "../../os/files.ts";
import { expandHome } from "../../os/paths.ts";
import { redactor } from "../../os/secrets.ts";

/** How a repository comes to be at `<projectDir>/<name>`. With neither `linkTo` nor `cloneFrom`, it is there. */
export interface Placement {
  name: string;
  path: string;
  linkTo?: string;
  cloneFrom?: string;
}

export function isClone(folder: string): boolean {
  const gitDir = gitDirOf(folder);
  return (unlessThrown(() => statSync(gitDir))?.isDirectory() ?? false) && !existsSync(join(gitDir, "commondir"));
}

/** The top of the clone or worktree that holds this folder. */
export function repositoryTop(folder: string): string | undefined {
  const parent = dirname(folder);
  // Beside `.bare` lie its worktrees, which stand for the clone.
  const isBesideBare = pointedGitDir(parent) !== undefined && isClone(parent) && !isClone(folder);
  if (existsSync(join(folder, ".git"))) return isBesideBare ? parent : folder;
  // A home folder that is a clone holds dotfiles, and what is in it is no part of that.
  return parent === folder || parent === homedir() ? undefined : repositoryTop(parent);
}

/** The last two parts of a remote's address: `owner/repo`. */
export function nameInAddress(address: string): string {
  const path = address.replace(/^\w[\w+]*:\/\/[^/]*|^[^/]*:/, "").replace(/(\.git)?\/*$/, "");
  return path.split("/").filter(Boolean).slice(-2).join("/");
}

export function realPath(path: string): string | undefined {
  return unlessMissing(() => realpathSync(path));
}

function requireFree(path: string, remedy: string): void {
  if (lstatSync(path, { throwIfNoEntry: false }) === undefined) return;
  throw badInput(`Something else is already at ${path}`, remedy);
}

/** A clone that cannot be named from `projectDir` stays where it is, and gets a link there. */
export function placeClone(folder: string, projectDir: string): Placement {
  if (!existsSync(folder)) throw badInput(`There is no ${folder}`, "Name a clone's folder.");
  const top = repositoryTop(folder);
  if (top === undefined || !isClone(top)) {
    const problem = top ? `${top} is a linked worktree` : `${folder} is not a git clone`;
    throw badInput(problem, "Name a full clone, or use `crew repos clone`.");
  }
  const real = realpathSync(top);
  const inside = [relative(projectDir, top), relative(realPath(projectDir) ?? projectDir, real)].find(isRepository);
  const name =
    inside ??
    (basename(real)
      .match(/[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu)
      ?.join("-") ||
      "repository");
  const path = join(projectDir, name);
  if (realPath(path) === real) return { name, path };
  requireFree(path, `Link ${real} into ${projectDir} under another name, and add that link.`);
  return { name, path, linkTo: real };
}

/** `typed` is a path, or a name inside `projectDir`. */
export function placeTyped(typed: string, projectDir: string): Placement {
  const path = resolve(expandHome(typed));
  const inside = join(projectDir, typed);
  return placeClone(!existsSync(path) && existsSync(inside) ? inside : path, projectDir);
}

/** `source` is `owner/repo` on GitHub, or any address that git can clone. */
export async function placeNewClone(host: Host, source: string, projectDir: string): Promise<Placement> {
  const name = nameInAddress(source.replace(/^github\.com\//, ""));
  const isAddress = /^[^/-][^/]*:/.test(source);
  const isShort = name.includes("/") && source.replace(/^github\.com\/|(\.git)?\/*$/g, "") === name;
  if (!isRepository(name) || !(isAddress || isShort)) {
    throw badInput(
      `${redactor([])(source)} does not name a repository`,
      "Give owner/repo for GitHub, or the address that git clones.",
    );
  }
  const path = join(projectDir, name);
  if (isClone(path)) return { name, path };
  requireFree(path, "Move it away, and try again.");
  if (isAddress) return { name, path, cloneFrom: source };
  const { stdout } = await host.exec({ argv: ["gh", "config", "get", "git_protocol", "--host", "github.com"] });
  return { name, path, cloneFrom: `${stdout.trim() === "ssh" ? "git@github.com:" : "https://github.com/"}${name}.git` };
}

/** Follows "would". Undefined when there is nothing to do. */
export function describePlacement({ path, linkTo, cloneFrom }: Placement): string | undefined {
  if (linkTo !== undefined) return `link ${path} to ${linkTo}`;
  return cloneFrom && `clone ${redactor([])(cloneFrom)} into ${path}`;
}

export async function place({ name, path, linkTo, cloneFrom }: Placement, remote: string): Promise<void> {
  if (linkTo !== undefined) {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(linkTo, path);
  }
  if (cloneFrom === undefined) return;
  // With the terminal, git shows its progress, may ask for a password, and clears up after Ctrl-C.
  const cloning = execa("git", ["clone", "--origin", remote, "--", cloneFrom, path], {
    stdio: "inherit",
    reject: false,
  });
  if ((await cloning).exitCode === 0) return;
  throw new CrewError(`Could not clone ${name}`, {
    remedy: "Git says why above. If it was refused, check the name and your access (`gh auth login`).",
  });
}
