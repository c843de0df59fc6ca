// What `crew review` spent. It has no run to keep that in.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Spending } from "../domain/spending.ts";
import { readIfPresent, unlessThrown } from "../os/files.ts";

function pathIn(stateDir: string): string {
  return join(stateDir, "review-usage.jsonl");
}

export function addReviewUsage(stateDir: string, rows: readonly Spending[]): void {
  // The newline comes first, so that a line which a crash cut short spoils no other.
  if (rows.length > 0) appendFileSync(pathIn(stateDir), `\n${JSON.stringify(rows)}`, { mode: 0o600 });
}

/** Newest first. */
export function readReviewUsage(stateDir: string): Spending[] {
  const lines = (readIfPresent(pathIn(stateDir)) ?? "").split("\n").reverse();
  return lines.flatMap((line) => unlessThrown((): Spending[] => JSON.parse(line)) ?? []);
}
