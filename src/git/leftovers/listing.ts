import { gunzipSync } from "node:zlib";
import { unlessThrown } from "../../os/files.ts";
import type { RawPath } from "../kept-paths.ts";

/** Anything but a directory. */
export interface ListedFile {
  path: RawPath;
  size: number;
  inode: string;
  /** Differs once the file has been written, replaced or given another mode. */
  stamp: string;
  /** Its ctime. Linking a file elsewhere moves that and changes nothing, so a file with other links has none. */
  changed?: string;
  /** As `ls` shows it: `-` for a file, `l` for a link. */
  type: string;
}

export interface Listing {
  word: string;
  files: ListedFile[];
}

const ENTRY = /^(\S+) (\d+) (\d+) (\d+) ([^|]*)\|([^|]*)\| \.\/(.+)$/s;

/** A listing that was cut short has no word. */
export function parseListings(text: string): Listing[] {
  const listings: Listing[] = [];
  for (const entry of text.split("//\n").slice(0, -1)) {
    const current = listings.at(-1);
    const [, mode = "", size, links, inode = "", modified, changed, path] = ENTRY.exec(entry) ?? [];
    if (entry === "start") listings.push({ word: "", files: [] });
    else if (current === undefined) break;
    else if (path === undefined) current.word = entry;
    else {
      const file = { path, size: Number(size), inode, stamp: `${mode} ${size} ${inode} ${modified}` };
      current.files.push({ ...file, changed: links === "1" ? changed : undefined, type: mode.charAt(0) });
    }
  }
  return listings;
}

/** Whether a file is still as an install left it. */
export function isAsMade(file: ListedFile, made: ListedFile | undefined): boolean {
  if (made?.stamp !== file.stamp) return false;
  return made.changed === undefined || file.changed === undefined || made.changed === file.changed;
}

/** What the install steps made, by path. A record that is missing or damaged vouches for nothing. */
export function installedFiles(record: Buffer): Map<RawPath, ListedFile> {
  return madeByInstalls(unlessThrown(() => parseListings(gunzipSync(record).toString("latin1"))) ?? []);
}

/** A file that was someone's own before an install stays theirs, also if the install rewrote or moved it. */
function madeByInstalls(listings: readonly Listing[]): Map<RawPath, ListedFile> {
  const made = new Map<RawPath, ListedFile>();
  listings.forEach(({ word, files }, index) => {
    const before = listings[index - 1];
    if (word !== "after" || before?.word !== "before") return;
    const theirs = before.files.filter((file) => !isAsMade(file, made.get(file.path)));
    const paths = new Set(theirs.map(({ path }) => path));
    const inodes = new Set(theirs.map(({ inode }) => inode));
    for (const file of files) {
      if (paths.has(file.path) || inodes.has(file.inode)) made.delete(file.path);
      else made.set(file.path, file);
    }
  });
  return made;
}
