import type { Environment } from "../../domain/host.ts";

/** Where a sandbox that can mount shows a run's caches. It is the same for all runs, since some tools record it. */
export const CACHE_MOUNT = "/var/cache/crew";

const FOLDERS = {
  npm_config_cache: "npm",
  PNPM_HOME: "pnpm",
  pnpm_config_store_dir: "pnpm-store",
  YARN_GLOBAL_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  COREPACK_HOME: "corepack",
  UV_CACHE_DIR: "uv",
  PIP_CACHE_DIR: "pip",
  GOMODCACHE: "go-modules",
  GOCACHE: "go-build",
  CARGO_HOME: "cargo",
  CYPRESS_CACHE_FOLDER: "cypress",
  PUPPETEER_CACHE_DIR: "puppeteer",
};

/** Points the package managers at `cache`, but for the variables that the user passes in themselves. */
export function cacheEnvironment(cache: string, install: string, passed: readonly string[]): Environment {
  const folders = {
    ...FOLDERS,
    // npm warns of these two, so only the managers that read them get them.
    ...(install.includes("pnpm") && { npm_config_store_dir: "pnpm-store" }),
    ...(install.includes("yarn") && { npm_config_cache_folder: "yarn-1" }),
  };
  const isPassed = (name: string): boolean => passed.some((each) => each.toLowerCase() === name.toLowerCase());
  return Object.fromEntries(
    Object.entries(folders).flatMap(([name, folder]) => (isPassed(name) ? [] : [[name, `${cache}/${folder}`]])),
  );
}
