import type { Host } from "../../domain/host.ts";
import { execOrThrow } from "../../os/exec.ts";
import { digestOf } from "../../os/secret-search.ts";
import { type Secret, secretsInFile } from "../../os/secret-values.ts";
import { decodeText } from "../../os/text.ts";
import { ownFiles } from "../filtered.ts";

/** A file is known by its size and this much of its start. */
export const START_BYTES = 128 * 1024;
/** Of a larger directory, such as a data set, only the files that are named like settings or keys are read. */
const FILES_READ_WHATEVER_THEIR_NAME = 500;
const SETTINGS_NAME =
  /env|secret|credential|token|passw|auth|config|settings|key|(^|\/)(\.|id_)[^/]*$|\.(pem|p12|pfx|jks|ini|toml|ya?ml|properties|tfvars|tfstate)$/i;
const MAX_SETTINGS_FILE_BYTES = 16 * 1024 * 1024;
const FILES_AT_ONCE = 500;
/** A shorter file, such as `{}`, is like too many others. */
const MIN_TELLING_BYTES = 16;
/** A longer file that is not named like one of settings is data, whose ids look like secrets. */
const MAX_SETTINGS_BYTES = 4096;

export interface CopiedFile {
  path: string;
  /** What `identityOf` gives. */
  identity?: string;
}

export interface Copies {
  files: CopiedFile[];
  secrets: Secret[];
}

export function identityOf(size: number, start: Uint8Array): string {
  return `${size} ${digestOf(start.subarray(0, START_BYTES))}`;
}

/** Installed packages are public, whatever their files are called. */
function isNamedLikeSettings(path: string): boolean {
  return SETTINGS_NAME.test(path) && !/(^|\/)(node_modules|site-packages)\//.test(path);
}

async function listCopies(host: Host, clone: string, pattern: string): Promise<string[]> {
  const unsearched = pattern.includes("node_modules") ? ".git" : "node_modules";
  const argv = ["git", "-C", clone, "ls-files", "-z", "--others", `--exclude=${unsearched}`, "--", `:(glob)${pattern}`];
  return (await execOrThrow(host, { argv }, "the files that `copy` names could not be listed"))
    .split("\0")
    .slice(0, -1);
}

async function readCopy(host: Host, clone: string, path: string): Promise<{ file: CopiedFile; secrets: Secret[] }> {
  const limit = isNamedLikeSettings(path) ? MAX_SETTINGS_FILE_BYTES : START_BYTES;
  const file = await host.read(`${clone}/${path}`, { limit, within: clone });
  if (!file) return { file: { path }, secrets: [] };
  const namedOnly = file.size > MAX_SETTINGS_BYTES && !/env|secret|credential/i.test(path);
  const secrets = file.content.includes(0) ? [] : secretsInFile(path, decodeText(file.content), { namedOnly });
  const identity = file.size >= MIN_TELLING_BYTES ? identityOf(file.size, file.content) : undefined;
  return { file: { path, identity }, secrets };
}

/** The files that `copy` takes from a clone or git-crypt decrypts there, and the secrets in them. */
export async function readCopies(host: Host, repository: string, patterns: readonly string[]): Promise<Copies> {
  const { folder: clone, decrypted } = await ownFiles(host, repository);
  const lists = await Promise.all(patterns.map((pattern) => listCopies(host, clone, pattern)));
  // Files that are named one by one come before the contents of a large directory.
  const paths = [...new Set(lists.sort((first, second) => first.length - second.length).flat())];
  const read: { file: CopiedFile; secrets: Secret[] }[] = [];
  for (let start = 0; start < paths.length; start += FILES_AT_ONCE) {
    const batch = paths
      .slice(start, start + FILES_AT_ONCE)
      .map((path, index) =>
        start + index < FILES_READ_WHATEVER_THEIR_NAME || isNamedLikeSettings(path)
          ? readCopy(host, clone, path)
          : { file: { path }, secrets: [] },
      );
    read.push(...(await Promise.all(batch)));
  }
  // Under its own path such a file is committed encrypted. Anywhere else its content is a leak.
  for (const path of decrypted.slice(0, FILES_AT_ONCE)) {
    const { file, secrets } = await readCopy(host, clone, path);
    read.push({ file: { ...file, path: `${path} (decrypted)` }, secrets });
  }
  return { files: read.map(({ file }) => file), secrets: read.flatMap(({ secrets }) => secrets) };
}
