import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../model/host.ts";
import type { Removal, Worktree } from "../model/worktree.ts";
import { replaceFile } from "../os/files.ts";
import { oneLine } from "../os/text.ts";

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_TOTAL_BYTES = 50 * 1024 * 1024;
const MAX_FILES = 1000;
const MOST_NAMED = 20;
const READ_AT_ONCE = 25;

/** The file's content, or what it is instead. A large copy is known by its size, time and beginning. */
async function readUnlessCopy(host: Host, worktree: Worktree, file: string): Promise<Buffer | "large" | undefined> {
  const [own, original] = await Promise.all([
    host.read(`${worktree.path}/${file}`, { within: worktree.path, limit: MAX_FILE_BYTES }),
    host.read(`${worktree.clone}/${file}`, { limit: MAX_FILE_BYTES }),
  ]);
  if (own === undefined) return undefined;
  const looksSame = original?.size === own.size && original.content.equals(own.content);
  if (own.size <= MAX_FILE_BYTES) return looksSame ? undefined : own.content;
  return looksSame && original.modifiedAt === own.modifiedAt ? undefined : "large";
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
): Promise<Pick<Removal, "keptFiles" | "notKept">> {
  const all = files
    .map((file) => file.split("/"))
    .filter((parts) => parts.every((part) => part !== "" && part !== ".."))
    .sort((one, other) => one.length - other.length)
    .map((parts) => parts.join("/"));
  const wanted = all.slice(0, MAX_FILES);
  const keptFiles: string[] = [];
  const passedOver: string[] = [];
  let total = 0;
  for (let start = 0; start < wanted.length; start += READ_AT_ONCE) {
    const batch = wanted.slice(start, start + READ_AT_ONCE);
    const read = await Promise.all(
      batch.map(async (file) => ({ file, content: await readUnlessCopy(host, worktree, file) })),
    );
    for (const { file, content } of read) {
      if (content === undefined) continue;
      if (content === "large" || total + content.length > MAX_TOTAL_BYTES) {
        passedOver.push(file);
        continue;
      }
      total += content.length;
      keptFiles.push(keep(join(keepDir, file), content));
    }
  }
  const lost = passedOver.concat(all.slice(MAX_FILES));
  const named = lost.slice(0, MOST_NAMED).map(oneLine).join(", ");
  const more = lost.length > MOST_NAMED ? ` and ${lost.length - MOST_NAMED} more` : "";
  return { keptFiles, notKept: lost.length > 0 ? `${named}${more}` : undefined };
}
