import { createHmac } from "node:crypto";
import type { JournalEntry } from "../../domain/event.ts";

const VERSION = 1;
const MAC_OPENING = ',"mac":"';
const MAC_LENGTH = 43;
const SEAL_LENGTH = MAC_OPENING.length + MAC_LENGTH + '"}'.length;

/** The end of the chain at some moment. */
export interface Tip {
  sequence: number;
  mac: string;
  /** The latest time so far, in epoch milliseconds. Clocks step back, so it need not be the last entry's. */
  latest: number;
}

export const ORIGIN: Tip = { sequence: 0, mac: "", latest: 0 };

/** Stands in for the previous MAC when that is unknown, so that the break stays visible. */
export const LOST_MAC = "lost";

export interface EntryLine extends JournalEntry {
  previous: string;
  mac: string;
  /** Only where an earlier entry has a later time. */
  latest?: number;
}

/** What compaction leaves in place of a stretch of entries: both ends of their piece of the chain. */
export interface GapLine {
  previous: string;
  from: number;
  through: Tip;
}

export type Line = EntryLine | GapLine;

export function isEntry(line: Line): line is EntryLine {
  return "sequence" in line;
}

export function firstSequence(line: Line): number {
  return isEntry(line) ? line.sequence : line.from;
}

export function tipAfter(line: Line): Tip {
  if (!isEntry(line)) return line.through;
  return { sequence: line.sequence, mac: line.mac, latest: line.latest ?? Date.parse(line.time) };
}

function sign(key: string, text: string): string {
  return createHmac("sha256", key).update(text).digest("base64url");
}

/** One line of JSON whose last field is the HMAC of all the text before it. */
export function seal(key: string, fields: object): { text: string; mac: string } {
  const body = JSON.stringify({ v: VERSION, ...fields }).slice(0, -1);
  const mac = sign(key, body);
  return { text: `${body}${MAC_OPENING}${mac}"}`, mac };
}

export function isSealed(key: string, text: string): boolean {
  return text.endsWith(`${MAC_OPENING}${sign(key, text.slice(0, -SEAL_LENGTH))}"}`);
}

/** Gives nothing for a damaged line: readers pass over it, and `verify` reports it. */
export function parseLine(text: string): Line | undefined {
  try {
    const line = JSON.parse(text);
    if (!isEntry(line)) return Number.isInteger(line.through.sequence) ? line : undefined;
    const readable =
      [line.time, line.type, line.severity, line.actor, line.summary, line.ticket ?? "", line.run ?? ""].every(
        (field) => typeof field === "string",
      ) && Number.isInteger(line.sequence);
    return readable ? line : undefined;
  } catch {
    return undefined;
  }
}

export function parseSealed(key: string, text: string): Line | undefined {
  return isSealed(key, text) ? parseLine(text) : undefined;
}
