import { randomBytes } from "node:crypto";
import { constants, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../../os/files.ts";
import { withLock } from "../../os/lock.ts";
import { isSealed, seal, type Tip } from "./format.ts";

// Less than a disk sector, so that overwriting it in place either happens or does not.
const HEAD_BYTES = 256;

export function keyPath(stateDir: string): string {
  return join(stateDir, "journal.key");
}

export function headPath(stateDir: string): string {
  return join(stateDir, "journal.head");
}

export function readKey(stateDir: string): string | undefined {
  return readIfPresent(keyPath(stateDir))?.trim() || undefined;
}

/** The head comes first, so that a key without a head is never the work of a crash. */
export function createKey(stateDir: string, head: Tip): string {
  const key = randomBytes(32).toString("hex");
  writeHead(stateDir, key, head, { durable: true });
  replaceFile(keyPath(stateDir), `${key}\n`, { durable: true });
  return key;
}

/** How far the journal is known to reach. Without it, a cut-off tail would look like a shorter journal. */
export function readHead(stateDir: string, key: string): Tip | undefined {
  const text = readIfPresent(headPath(stateDir))?.slice(0, HEAD_BYTES).trim();
  return text !== undefined && isSealed(key, text) ? JSON.parse(text).head : undefined;
}

/** Needs no key, so it can tell a new journal from one whose key and segments are both gone. */
export function headClaimsEntries(stateDir: string): boolean {
  return /"sequence":[1-9]/.test(readIfPresent(headPath(stateDir)) ?? "");
}

export function writeHead(stateDir: string, key: string, head: Tip, { durable = false } = {}): void {
  const flag = constants.O_WRONLY | constants.O_CREAT;
  const text = seal(key, { head }).text.padEnd(HEAD_BYTES);
  // Node takes numeric flags here, though its types do not say so.
  writeFileSync(headPath(stateDir), text, { flag: flag as never, mode: 0o600, flush: durable });
}

/** Guards the head and the last segment. */
export function withAppendLock<T>(stateDir: string, work: () => T | Promise<T>): Promise<T> {
  return withLock(join(stateDir, "journal.lock"), work);
}

/** Keeps a mark from landing on an entry that a compaction has already chosen to drop. */
export function withUpkeepLock<T>(stateDir: string, work: () => Promise<T>): Promise<T> {
  return withLock(join(stateDir, "journal-upkeep.lock"), work);
}
