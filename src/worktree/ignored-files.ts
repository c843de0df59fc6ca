import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../model/host.ts";
import type { Worktree } from "../model/worktree.ts";
import { replaceFile } from "../os/files.ts";

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_TOTAL_BYTES = 50 * 1024 * 1024;
const MAX_FILES = 1000;
const READ_AT_ONCE = 25;

async function readUnlessCopy(host: Host, worktree: Worktree, file: string): Promise<Buffer | undefined> {
  const [own, original] = await Promise.all([
    host.read(`${worktree.path}/${file}`, { within: worktree.path, limit: MAX_FILE_BYTES }),
    host.read(`${worktree.clone}/${file}`, { limit: MAX_FILE_BYTES }),
  ]);
  if (own === undefined || own.size > MAX_FILE_BYTES) return undefined;
  return original?.size === own.size && original.content.equals(own.content) ? undefined : own.content;
}

/** What an earlier cleanup kept stays, and the new file gets a number. */
function keep(path: string, content: Buffer): string {
  for (let version = 1; ; version += 1) {
    const target = version === 1 ? path : `${path}.${version}`;
    if (!existsSync(target)) replaceFile(target, content, { durable: true });
    if (readFileSync(target).equals(content)) return target;
  }
}

/** Those nearest the top come first, so that a directory of generated files cannot crowd out `.env`. */
export async function keepIgnoredFiles(
  host: Host,
  worktree: Worktree,
  files: string[],
  keepDir: string,
): Promise<string[]> {
  const wanted = files
    .map((file) => file.split("/"))
    .filter((parts) => parts.every((part) => part !== "" && part !== ".."))
    .sort((one, other) => one.length - other.length)
    .slice(0, MAX_FILES)
    .map((parts) => parts.join("/"));
  const kept: string[] = [];
  let total = 0;
  for (let start = 0; start < wanted.length; start += READ_AT_ONCE) {
    const batch = wanted.slice(start, start + READ_AT_ONCE);
    const read = await Promise.all(
      batch.map(async (file) => ({ file, content: await readUnlessCopy(host, worktree, file) })),
    );
    for (const { file, content } of read) {
      if (content === undefined || total + content.length > MAX_TOTAL_BYTES) continue;
      total += content.length;
      kept.push(keep(join(keepDir, file), content));
    }
  }
  return kept;
}
