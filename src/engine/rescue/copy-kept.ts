import { chmodSync, constants, lstatSync, mkdirSync, readlinkSync, symlinkSync, utimesSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { displayed, type FileOnDisk, onDisk, parentOf, walk } from "../../git/kept-paths.ts";

const PERMISSIONS = 0o777;
const OWNER_READS = 0o400;

async function copyOne(source: Buffer, target: Buffer, { stats }: FileOnDisk): Promise<void> {
  if (stats.isSymbolicLink()) return symlinkSync(readlinkSync(source, "buffer"), target);
  const isUnreadable = (stats.mode & OWNER_READS) === 0;
  if (isUnreadable) chmodSync(source, stats.mode | OWNER_READS);
  await copyFile(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE).finally(() => {
    if (isUnreadable) chmodSync(source, stats.mode);
  });
  chmodSync(target, stats.mode & PERMISSIONS);
  utimesSync(target, stats.atime, stats.mtime);
}

/**
 * Copies with modes, times and links, over nothing that exists. The checkout is an agent's work, so a link in it
 * must not lead a kept file out of the folder.
 */
export async function copyKept(directory: string, folder: string): Promise<{ files: string[]; notCopied: string[] }> {
  const [files, notCopied]: [string[], string[]] = [[], []];
  const entered = new Set([""]);
  const made: FileOnDisk[] = [];
  mkdirSync(folder, { recursive: true });
  for (const entry of walk(directory)) {
    const { path, stats } = entry;
    const target = onDisk(folder, path);
    const isReachable = entered.has(parentOf(path));
    const there = isReachable ? lstatSync(target, { throwIfNoEntry: false }) : undefined;
    const isFree = isReachable && there === undefined;
    if (stats.isDirectory()) {
      if (isFree) {
        mkdirSync(target);
        made.push(entry);
      }
      if (isFree || there?.isDirectory()) entered.add(path);
    } else if (!isFree) notCopied.push(join(directory, displayed(path)));
    else if (stats.isFile() || stats.isSymbolicLink()) {
      await copyOne(onDisk(directory, path), target, entry);
      files.push(displayed(path));
    }
  }
  for (const { path, stats } of made.reverse()) chmodSync(onDisk(folder, path), stats.mode & PERMISSIONS);
  return { files, notCopied };
}
