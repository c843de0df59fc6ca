import type { Host } from "../../domain/host.ts";
import { execOrThrow } from "../../os/exec.ts";
import { digestOf } from "../../os/secret-search.ts";
import { type Secret, secretsInFile } from "../../os/secret-values.ts";
import { decodeText } from "../../os/text.ts";

/** A file is known by its size and this much of its start, which is also as much as is read for values. */
export const START_BYTES = 128 * 1024;
const MAX_FILES_READ = 500;
/** A shorter file, such as `{}`, is like too many others. */
const MIN_TELLING_BYTES = 16;
/** A longer file that is not named like one of settings is data, whose ids look like secrets. */
const MAX_SETTINGS_BYTES = 4096;

export interface CopiedFile {
  path: string;
  /** What `identityOf` gives. */
  identity?: string;
}

export function identityOf(size: number, start: Uint8Array): string {
  return `${size} ${digestOf(start.subarray(0, START_BYTES))}`;
}

async function listCopies(host: Host, clone: string, pattern: string): Promise<string[]> {
  const unsearched = pattern.includes("node_modules") ? ".git" : "node_modules";
  const argv = ["git", "-C", clone, "ls-files", "-z", "--others", `--exclude=${unsearched}`, "--", `:(glob)${pattern}`];
  return (await execOrThrow(host, { argv }, "the files that `copy` names could not be listed"))
    .split("\0")
    .slice(0, -1);
}

/** The files that `copy` takes from a clone, and the secrets in them. */
export async function readCopies(
  host: Host,
  clone: string,
  patterns: readonly string[],
): Promise<{ files: CopiedFile[]; secrets: Secret[] }> {
  const lists = await Promise.all(patterns.map((pattern) => listCopies(host, clone, pattern)));
  // Files that are named one by one come before the contents of a large directory.
  const paths = [...new Set(lists.sort((first, second) => first.length - second.length).flat())];
  const read = await Promise.all(
    paths.map(async (path, index) => {
      const file =
        index < MAX_FILES_READ && (await host.read(`${clone}/${path}`, { limit: START_BYTES, within: clone }));
      if (!file) return { file: { path }, secrets: [] };
      const namedOnly = file.size > MAX_SETTINGS_BYTES && !/env|secret|credential/i.test(path);
      const secrets = file.content.includes(0) ? [] : secretsInFile(path, decodeText(file.content), { namedOnly });
      const identity = file.size >= MIN_TELLING_BYTES ? identityOf(file.size, file.content) : undefined;
      return { file: { path, identity }, secrets };
    }),
  );
  return { files: read.map(({ file }) => file), secrets: read.flatMap(({ secrets }) => secrets) };
}
