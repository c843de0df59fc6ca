import { createReadStream, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { CrewError } from "../../domain/errors.ts";
import { type Clone, gitLines, streamGit } from "./git-stream.ts";

const MAX_POINTER_BYTES = 1024;
const LFS_POINTER =
  /^\s*version https?:\/\/(?:git-lfs|hawser|git-media)\S+\r?\n(?:.*\r?\n)*?oid sha256:([\da-f]{64})\r?\nsize \d+/;

/** Takes one content, a part at a time. */
export interface Reader {
  write(part: Buffer): void;
  end(): void;
}

/** Gives each object to the reader that `open` makes for it. No object is ever held whole. */
export async function readObjects(
  clone: Clone,
  ids: Iterable<string>,
  open: (id: string, size: number) => Reader,
): Promise<void> {
  const input = [...ids].map((id) => `${id}\n`).join("");
  if (input === "") return;
  let header = "";
  let reader: Reader | undefined;
  let left = 0;
  for await (let chunk of streamGit(clone, ["cat-file", "--batch", "--buffer"], { input })) {
    while (chunk.length > 0) {
      if (reader === undefined) {
        const end = chunk.indexOf("\n");
        header += chunk.toString("latin1", 0, end < 0 ? chunk.length : end);
        if (end < 0) break;
        const [id = "", , size] = header.split(" ");
        if (size === undefined) throw new CrewError(`the object ${id} is missing from ${clone.path}, or is damaged`);
        [header, left, reader, chunk] = ["", Number(size), open(id, Number(size)), chunk.subarray(end + 1)];
      } else if (left > 0) {
        const part = chunk.subarray(0, left);
        reader.write(part);
        [left, chunk] = [left - part.length, chunk.subarray(part.length)];
      } else {
        // The newline after the content.
        reader.end();
        [reader, chunk] = [undefined, chunk.subarray(1)];
      }
    }
  }
}

/** The id of the LFS content that a file stands for. */
export function lfsIdOf(size: number, start: Buffer): string | undefined {
  return size <= MAX_POINTER_BYTES ? LFS_POINTER.exec(start.toString())?.[1] : undefined;
}

export async function lfsDirectory(clone: Clone): Promise<string> {
  const [[common = ""], [storage = "lfs"]] = await Promise.all([
    gitLines(clone, ["rev-parse", "--git-common-dir"]),
    gitLines(clone, ["config", "--get", "lfs.storage"], { allowed: 1 }),
  ]);
  return resolve(clone.path, common, storage, "objects");
}

/** False when the clone lacks that content. */
export async function readLfs(directory: string, id: string, open: (size: number) => Reader): Promise<boolean> {
  const path = join(directory, id.slice(0, 2), id.slice(2, 4), id);
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) return false;
  const reader = open(size);
  for await (const part of createReadStream(path)) reader.write(part);
  reader.end();
  return true;
}
