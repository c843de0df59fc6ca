import type { JournalEntry } from "./event.ts";

export const PRIORITIES = ["normal", "high", "pin", "permanent"] as const;
export type Priority = (typeof PRIORITIES)[number];

/** An entry with the priority that its latest mark gave it. Its type may be one that this version does not know. */
export interface RankedEntry extends JournalEntry {
  priority: Priority;
}

/** An entry must meet every field, and any one value of a list. */
export interface JournalFilter {
  ticket?: string;
  run?: string;
  types?: readonly string[];
  excludedTypes?: readonly string[];
  severities?: readonly string[];
  actors?: readonly string[];
  priorities?: readonly string[];
  /** Epoch milliseconds, inclusive. */
  since?: number;
  until?: number;
  /** Plain text in any letter case. */
  grep?: string;
}

function mentions(value: unknown, lowerCaseText: string): boolean {
  if (value === undefined || value === null) return false;
  if (typeof value === "object") return Object.values(value).some((field) => mentions(field, lowerCaseText));
  return String(value).toLowerCase().includes(lowerCaseText);
}

function isSameName(wanted: string | undefined, name: string | undefined): boolean {
  return wanted === undefined || wanted.toLowerCase() === name?.toLowerCase();
}

export function matches(entry: RankedEntry, filter: JournalFilter): boolean {
  return (
    isSameName(filter.ticket, entry.ticket) &&
    isSameName(filter.run, entry.run) &&
    (filter.types?.includes(entry.type) ?? true) &&
    !filter.excludedTypes?.includes(entry.type) &&
    (filter.severities?.includes(entry.severity) ?? true) &&
    (filter.actors?.includes(entry.actor) ?? true) &&
    (filter.priorities?.includes(entry.priority) ?? true) &&
    (filter.since === undefined || Date.parse(entry.time) >= filter.since) &&
    (filter.until === undefined || Date.parse(entry.time) <= filter.until) &&
    (filter.grep === undefined ||
      mentions([entry.summary, entry.type, entry.ticket, entry.run, entry.payload], filter.grep.toLowerCase()))
  );
}
