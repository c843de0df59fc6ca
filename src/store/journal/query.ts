import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { badInput } from "../../domain/errors.ts";
import {
  type JournalFilter,
  matches,
  PRIORITIES,
  type Priority,
  type RankedEntry,
} from "../../domain/journal-filter.ts";
import { type EntryLine, isEntry, type Line, parseLine, tipAfter } from "./format.ts";
import { blocksBackward, listSegments, type Segment, segmentsFrom } from "./segments.ts";

const FOLLOW_INTERVAL_MS = 100;
const MARK_TEXT = '"type":"journal.marked"';

/** Priorities by the sequence of the entry that was marked. */
type Marks = Map<number, Priority>;

/** Lines must come newest first, since the latest mark counts. */
function noteMark(marks: Marks, line: Line | undefined): void {
  if (line === undefined || !isEntry(line) || line.type !== "journal.marked") return;
  const target = Number(line.payload?.entry);
  const priority = PRIORITIES.find((known) => known === line.payload?.priority);
  if (priority !== undefined && !marks.has(target)) marks.set(target, priority);
}

export async function readMarks(segments: Segment[]): Promise<Marks> {
  const marks: Marks = new Map();
  for (const { path } of segments.toReversed()) {
    const bytes = await readFile(path);
    if (!bytes.includes(MARK_TEXT)) continue;
    for (const text of bytes.toString().split("\n").slice(0, -1).reverse()) {
      if (text.includes(MARK_TEXT)) noteMark(marks, parseLine(text));
    }
  }
  return marks;
}

function rank(
  { sequence, time, type, severity, actor, ticket, run, summary, payload }: EntryLine,
  marks: Marks,
): RankedEntry {
  const priority = marks.get(sequence) ?? "normal";
  return { sequence, time, type, severity, actor, priority, ticket, run, summary, payload };
}

/** A mark is always newer than its entry, so reading backward learns each priority just in time. */
async function* scanBackward(
  segments: Segment[],
  filter: JournalFilter,
  { after = 0, marks = new Map() }: { after?: number; marks?: Marks } = {},
): AsyncGenerator<RankedEntry> {
  for (const { path } of segments.toReversed()) {
    for await (const { lines } of blocksBackward(path)) {
      for (const text of lines) {
        const line = parseLine(text);
        if (line === undefined) continue;
        const { sequence, latest } = tipAfter(line);
        if (sequence <= after || latest < (filter.since ?? 0)) return;
        if (!isEntry(line)) continue;
        noteMark(marks, line);
        const entry = rank(line, marks);
        if (matches(entry, filter)) yield entry;
      }
    }
  }
}

/** Reads only as far back as the caller goes, and never past `since`. */
export async function* newestFirst(
  stateDir: string,
  filter: JournalFilter,
  limit = Infinity,
): AsyncGenerator<RankedEntry> {
  let left = limit;
  if (left <= 0) return;
  for await (const entry of scanBackward(listSegments(stateDir), filter)) {
    yield entry;
    if (--left <= 0) return;
  }
}

async function collect(entries: AsyncIterable<RankedEntry>): Promise<RankedEntry[]> {
  const all: RankedEntry[] = [];
  for await (const entry of entries) all.push(entry);
  return all;
}

/** Newest first. */
export function queryEntries(stateDir: string, filter: JournalFilter, limit: number): Promise<RankedEntry[]> {
  return collect(newestFirst(stateDir, filter, limit));
}

export async function countEntries(stateDir: string, filter: JournalFilter): Promise<number> {
  let count = 0;
  for await (const _ of newestFirst(stateDir, filter)) count++;
  return count;
}

/** 0 for an empty journal. */
export async function lastSequence(stateDir: string): Promise<number> {
  return (await queryEntries(stateDir, {}, 1))[0]?.sequence ?? 0;
}

/** Oldest first, up to the present end of the journal. */
async function* entriesAfter(stateDir: string, after: number): AsyncGenerator<RankedEntry> {
  const segments = segmentsFrom(stateDir, after + 1);
  const laterMarks = await readMarks(segments.slice(1));
  for (const segment of segments) {
    yield* (await collect(scanBackward([segment], {}, { after, marks: laterMarks }))).reverse();
  }
}

/** Oldest first, until `signal` aborts. It keeps its place by sequence, which no new segment or compaction moves. */
export async function* followEntries(
  stateDir: string,
  { after, filter = {}, signal }: { after: number; filter?: JournalFilter; signal?: AbortSignal },
): AsyncGenerator<RankedEntry> {
  let place = after;
  while (!signal?.aborted) {
    for await (const entry of entriesAfter(stateDir, place)) {
      if (signal?.aborted) return;
      place = entry.sequence;
      if (matches(entry, filter)) yield entry;
    }
    await sleep(FOLLOW_INTERVAL_MS);
  }
}

export async function requireEntry(stateDir: string, sequence: number): Promise<RankedEntry> {
  for await (const entry of entriesAfter(stateDir, sequence - 1)) {
    if (entry.sequence === sequence) return entry;
    break;
  }
  const last = await lastSequence(stateDir);
  const remedy =
    sequence > 0 && sequence < last
      ? "It was compacted away, unless `crew journal verify` says otherwise."
      : "`crew journal` lists the entries.";
  throw badInput(`The journal has no entry ${sequence}`, remedy);
}
