import { createHash } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { listIfPresent, readIfPresent, replaceFile, unlessThrown } from "../os/files.ts";

const KEPT_MS = 7 * 24 * 3_600_000;

const stored = z.object({
  at: z.number(),
  /** `output` is far more than a record holds, and empty for a gate that passed. */
  gates: z.array(z.object({ name: z.string(), passed: z.boolean(), cannotRun: z.boolean(), output: z.string() })),
});
export type StoredGates = z.infer<typeof stored>;

function pathOf(stateDir: string, key: unknown): string {
  return join(stateDir, "gate-results", `${createHash("sha256").update(JSON.stringify(key)).digest("hex")}.json`);
}

/** `key` is all that the results depend on. What is missing or damaged is simply worked out again. */
export function readGates(stateDir: string, key: unknown): StoredGates | undefined {
  return unlessThrown(() => stored.parse(JSON.parse(readIfPresent(pathOf(stateDir, key)) ?? "")));
}

export function storeGates(stateDir: string, key: unknown, gates: StoredGates["gates"]): StoredGates {
  const results = { at: Date.now(), gates };
  replaceFile(pathOf(stateDir, key), JSON.stringify(results));
  const directory = join(stateDir, "gate-results");
  for (const path of listIfPresent(directory).map((name) => join(directory, name))) {
    const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (writtenAt < results.at - KEPT_MS) rmSync(path, { force: true });
  }
  return results;
}
