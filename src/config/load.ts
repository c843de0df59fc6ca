import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { ResolvedConfig } from "../domain/config.ts";
import { badInput, explain } from "../domain/errors.ts";
import { cacheDir, configDir, expandHome, packageRoot } from "../os/paths.ts";
import { decodeText, oneLine } from "../os/text.ts";
import { evaluate } from "./evaluate.ts";
import { peek } from "./fields.ts";
import { resolveConfig } from "./schema.ts";

const MAX_BYTES = 1024 * 1024;

/** The config that wins, or undefined if there is none. Throws if `GROUNDCREW_CONFIG` names a missing file. */
export function findConfig(env: NodeJS.ProcessEnv = process.env): string | undefined {
  if (env.GROUNDCREW_CONFIG) {
    const named = resolve(expandHome(env.GROUNDCREW_CONFIG, env.HOME));
    if (existsSync(named)) return named;
    throw badInput(`GROUNDCREW_CONFIG names ${named}, which does not exist`, "Correct the variable, or unset it.");
  }
  const personal = join(configDir(env), "config.ts");
  if (existsSync(personal)) return personal;
  const root = packageRoot();
  const inCheckout = join(root, "config.ts");
  return existsSync(join(root, "src/main.ts")) && existsSync(inCheckout) ? inCheckout : undefined;
}

function readSource(path: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw badInput(`${path} is not a file`, "Name the config file itself.");
  if (stats.size > MAX_BYTES) throw badInput(`${path} is over the limit of 1 MiB`, "Check that it is the config.");
  const source = decodeText(readFileSync(path));
  if (/[\0\ufffd]/.test(source)) throw badInput(`${path} is not UTF-8 text`, "Save it as UTF-8.");
  return source;
}

/** A syntax error's message holds its place; for any other error, the stack does. */
function describeFailure(path: string, error: unknown): string {
  const message = oneLine(explain(error).replace(/\nRequire stack:.*/s, ""));
  const line = /^\d+/.exec(String(peek(error, "stack")).split(`${path}:`)[1] ?? "")?.[0];
  return `Cannot load ${path}${line ? `:${line}` : ""}: ${message.replace(` ${path}:${line}:`, " at column ")}`;
}

async function readExport(path: string, env: NodeJS.ProcessEnv): Promise<unknown> {
  const source = readSource(path);
  const exports = await evaluate(path, source, join(cacheDir(env), "config")).catch((error: unknown) => {
    throw badInput(describeFailure(path, error), "Correct the file and try again.", error);
  });
  const name = ["default", "config"].find((key) => Object.hasOwn(Object(exports), key));
  if (name !== undefined) return peek(exports, name);
  throw badInput(`${path} exports no config`, "Write `export default { ... }` or `export const config = { ... }`.");
}

/** Reads the file anew on every call. */
export async function loadConfig(
  env: NodeJS.ProcessEnv = process.env,
): Promise<{ config: ResolvedConfig; path: string }> {
  const path = findConfig(env);
  if (path === undefined) {
    throw badInput(
      `There is no config at ${join(configDir(env), "config.ts")}`,
      "Run `crew init` to write one, or set GROUNDCREW_CONFIG.",
    );
  }
  const raw = await readExport(path, env);
  try {
    return { config: resolveConfig(raw, { directory: dirname(path), home: env.HOME ?? homedir(), env }), path };
  } catch (error) {
    throw badInput(explain(error), `Edit ${path}.`, error);
  }
}
