import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { promisify } from "node:util";
import pMemoize, { pMemoizeClear } from "p-memoize";
import { readIfPresent, replaceFile } from "../../os/files.ts";
import { FILES } from "../layout.ts";
import { log } from "./log.ts";

const KEPT_MS = 24 * 60 * 60 * 1000;

async function ask(): Promise<string[]> {
  const askedAt = statSync(FILES.npmRegistry, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - askedAt < KEPT_MS) return JSON.parse(readIfPresent(FILES.npmRegistry) ?? "[]");
  // --global leaves out any project's .npmrc. The user's own is read by crew, and may change before the cache ends.
  const flags = ["--global", "--userconfig=/dev/null", "--no-update-notifier", "--logs-max=0", "--cache=/dev/null"];
  const { stdout } = await promisify(execFile)("npm", ["config", "get", "registry", ...flags], {
    cwd: "/",
    timeout: 30_000,
  });
  const registries = [new URL(stdout.trim()).origin];
  replaceFile(FILES.npmRegistry, JSON.stringify(registries));
  return registries;
}

/** The registry that npm uses when the user names none. */
export const npmDefaultRegistries = pMemoize(() =>
  ask().catch((error: Error): string[] => {
    log(`ERROR npm did not name its registry: ${error.message}`);
    setTimeout(() => pMemoizeClear(npmDefaultRegistries), 60_000);
    return [];
  }),
);
