import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

export function expandHome(path: string, home: string = homedir()): string {
  return path === "~" || path.startsWith("~/") ? join(home, path.slice(1)) : path;
}

function xdgDir(env: NodeJS.ProcessEnv, variable: string, fallback: string): string {
  const value = env[variable];
  // The XDG specification has an empty or relative value ignored.
  return join(value && isAbsolute(value) ? value : join(env.HOME ?? homedir(), fallback), "groundcrew");
}

export function configDir(env: NodeJS.ProcessEnv = process.env): string {
  return xdgDir(env, "XDG_CONFIG_HOME", ".config");
}

export function stateDir(env: NodeJS.ProcessEnv = process.env): string {
  return xdgDir(env, "XDG_STATE_HOME", ".local/state");
}

export function cacheDir(env: NodeJS.ProcessEnv = process.env): string {
  return xdgDir(env, "XDG_CACHE_HOME", ".cache");
}

/** Where crew is installed or checked out. */
export function packageRoot(): string {
  let directory = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(directory, "package.json")) && directory !== "/") directory = dirname(directory);
  return directory;
}
