// Naming and replacing a person's files, for every part of `crew init`.

import { constants, copyFileSync, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Dialogue } from "../domain/dialogue.ts";
import { badInput } from "../domain/errors.ts";
import type { Step } from "../domain/tracker-kind.ts";
import { expandHome } from "./paths.ts";

export function withTilde(path: string): string {
  return `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}

/** A JSON string is a TypeScript one. The loader refuses a replacement character that is written out. */
export function quoted(text: string): string {
  return JSON.stringify(text).replaceAll("\ufffd", "\\ufffd");
}

export function folderNamed(typed: string): string {
  const folder = resolve(expandHome(typed.trim()));
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() !== false) return folder;
  throw badInput(`${folder} is not a folder`, "Name a folder, or one that crew may make.");
}

export async function confirmReplacing(dialogue: Dialogue, force: boolean | undefined, path: string): Promise<void> {
  const message = `${withTilde(path)} exists. Replace it, keeping a copy?`;
  if (force || (dialogue.attended && (await dialogue.confirm({ message, flag: "--force", proposal: false })))) return;
  throw badInput(
    `${path} exists, and is left as it is`,
    "`crew doctor` checks it, and `crew init --force` replaces it, keeping a copy.",
  );
}

/** Never over an earlier copy. */
export function backUp(path: string): Step {
  let copy = `${path}.bak`;
  for (let count = 2; existsSync(copy); count++) copy = `${path}.bak${count}`;
  return {
    action: `keep the old file as ${withTilde(copy)}`,
    apply: () => copyFileSync(path, copy, constants.COPYFILE_EXCL),
  };
}
