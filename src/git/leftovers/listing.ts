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
      // Linking a file elsewhere, as pnpm and uv do from their caches, moves its ctime and changes nothing.
      const stamp = `${mode} ${size} ${inode} ${modified} ${links === "1" ? changed : ""}`;
      current.files.push({ path, size: Number(size), inode, stamp, type: mode.charAt(0) });
    }
  }
  return listings;
}

/** The stamps of what the install steps made, by path. A record that is missing or damaged vouches for nothing. */
export function installedFiles(record: Buffer): Map<RawPath, string> {
  return madeByInstalls(unlessThrown(() => parseListings(gunzipSync(record).toString("latin1"))) ?? []);
}

/**
 * A file that was someone's own before an install stays theirs, also if the install rewrote or moved it.
 * A spare's listing has the word `spare`: nobody but its install has been there.
 */
export function madeByInstalls(listings: readonly Listing[]): Map<RawPath, string> {
  const made = new Map<RawPath, string>();
  listings.forEach(({ word, files }, index) => {
    const before = listings[index - 1];
    if (word !== "spare" && !(word === "after" && before?.word === "before")) return;
    const theirs = word === "spare" ? [] : (before?.files ?? []).filter(({ path, stamp }) => made.get(path) !== stamp);
    const paths = new Set(theirs.map(({ path }) => path));
    const inodes = new Set(theirs.map(({ inode }) => inode));
    for (const { path, inode, stamp } of files) {
      if (paths.has(path) || inodes.has(inode)) made.delete(path);
      else made.set(path, stamp);
    }
  });
  return made;
}
