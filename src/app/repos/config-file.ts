import { accessSync, constants, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { evaluate } from "../../config/evaluate.ts";
import { peek } from "../../config/fields.ts";
import { resolveConfig } from "../../config/schema.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import { CrewError } from "../../domain/errors.ts";
import { replaceFile, unlessMissing } from "../../os/files.ts";
import { cacheDir } from "../../os/paths.ts";
import { decodeText } from "../../os/text.ts";
import { withRepository } from "./list-edit.ts";

/** What a config at `path` would give if it held `source`. */
export async function loadSource(path: string, source: string): Promise<ResolvedConfig> {
  const exports = await evaluate(path, decodeText(Buffer.from(source)), join(cacheDir(), "config"));
  const raw = peek(exports, Object.hasOwn(Object(exports), "default") ? "default" : "config");
  return resolveConfig(raw, { directory: dirname(path), home: homedir(), env: process.env });
}

/** A config that is a link, as into a repository of dotfiles, stays one, and keeps its mode. */
export function saveSource(path: string, source: string): void {
  const real = unlessMissing(() => realpathSync(path));
  replaceFile(real ?? path, source, { mode: real ? statSync(real).mode & 0o777 : 0o600, durable: true });
}

function isWritable(path: string): boolean {
  try {
    for (const each of [path, dirname(realpathSync(path))]) accessSync(each, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** The config's text with the repository added. Rejects unless loading that text changes this and nothing else. */
export async function sourceWith(name: string, path: string, config: ResolvedConfig): Promise<string> {
  const refuse = (why: string): CrewError =>
    new CrewError(`Nothing was changed: ${why}`, {
      remedy: `Add this line to workspace.knownRepositories, then run the command again:\n  "${name}",`,
    });
  if (!isWritable(path)) throw refuse(`${path} is read-only`);
  const edited = withRepository(readFileSync(path, "utf8"), name);
  const loaded = edited && (await loadSource(path, edited).catch(() => undefined));
  const workspace = { ...config.workspace, knownRepositories: [...config.workspace.knownRepositories, name] };
  if (edited && isDeepStrictEqual(loaded, { ...config, workspace })) return edited;
  throw refuse(`the list of repositories in ${path} cannot be edited safely`);
}
