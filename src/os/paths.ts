import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

type Variables = Readonly<Record<string, string | undefined>>;

export function expandHome(path: string, home: string = homedir()): string {
  return path === "~" || path.startsWith("~/") ? join(home, path.slice(1)) : path;
}

function xdgDir(env: Variables, variable: string, fallback: string): string {
  const value = env[variable];
  // The XDG specification has an empty or relative value ignored.
  return join(value && isAbsolute(value) ? value : join(env.HOME ?? homedir(), fallback), "groundcrew");
}

export function configDir(env: Variables = process.env): string {
  return xdgDir(env, "XDG_CONFIG_HOME", ".config");
}

export function stateDir(env: Variables = process.env): string {
  return xdgDir(env, "XDG_STATE_HOME", ".local/state");
}

export function cacheDir(env: Variables = process.env): string {
  return xdgDir(env, "XDG_CACHE_HOME", ".cache");
}

/** Where crew is installed or checked out. */
export function packageRoot(): string {
  let directory = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(directory, "package.json")) && directory !== "/") directory = dirname(directory);
  return directory;
}
