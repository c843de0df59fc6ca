import { appendFileSync, mkdirSync, statSync, truncateSync } from "node:fs";
import { open } from "node:fs/promises";
import type { CrewEvent, JournalEntry } from "../../domain/event.ts";
import { createKey, headClaimsEntries, readHead, readKey, withAppendLock, writeHead } from "./anchor.ts";
import { isSealed, LOST_MAC, ORIGIN, parseLine, seal, type Tip, tipAfter } from "./format.ts";
import { blocksBackward, journalDir, listSegments, type Segment, segmentPath } from "./segments.ts";

const SEGMENT_BYTES = 4 * 1024 * 1024;

export type TimedEvent = Omit<JournalEntry, "sequence">;

interface Tail {
  /** The last whole line of the journal. */
  text: string;
  tip: Tip;
  /** Where the last segment's whole lines end. */
  end: number;
}

async function readTail(segments: Segment[]): Promise<Tail> {
  let end = 0;
  for (const segment of segments.toReversed()) {
    for await (const block of blocksBackward(segment.path)) {
      if (segment === segments.at(-1)) end ||= block.end;
      for (const text of block.lines) {
        const line = parseLine(text);
        if (line !== undefined) return { text, tip: tipAfter(line), end };
      }
    }
  }
  return { text: "", tip: ORIGIN, end };
}

function recovery(event: Pick<CrewEvent, "severity" | "summary" | "payload">): TimedEvent {
  return { time: new Date().toISOString(), type: "journal.recovered", actor: "crew", ...event };
}

/** Finds where to go on from. Mends what a crash leaves, and leaves any other damage for `verify` to find. */
async function resume(stateDir: string, segments: Segment[]): Promise<{ key: string; tip: Tip; notes: TimedEvent[] }> {
  const tail = await readTail(segments);
  const unanchored = { ...tail.tip, mac: LOST_MAC };
  const key =
    readKey(stateDir) ?? createKey(stateDir, segments.length > 0 || headClaimsEntries(stateDir) ? unanchored : ORIGIN);
  const head = readHead(stateDir, key) ?? unanchored;
  // A crash between writing entries and writing the head leaves the head behind.
  const tip = tail.tip.sequence > head.sequence && isSealed(key, tail.text) ? tail.tip : head;
  const notes: TimedEvent[] = [];
  if (tip.mac === LOST_MAC) {
    notes.push(recovery({ severity: "error", summary: "The journal's key or head was lost; the chain breaks here" }));
  }

  const last = segments.at(-1);
  const bytes = last === undefined ? 0 : statSync(last.path).size - tail.end;
  if (last === undefined || bytes === 0) return { key, tip, notes };
  if (tail.tip.sequence < head.sequence) {
    // This line was once whole, so no crash tore it.
    appendFileSync(last.path, "\n");
  } else {
    truncateSync(last.path, tail.end);
    const summary = `Removed a line of ${bytes} bytes that a crash left unfinished`;
    notes.push(recovery({ severity: "warning", summary, payload: { bytes, after: tip.sequence } }));
  }
  return { key, tip, notes };
}

function chain(key: string, start: Tip, events: TimedEvent[]): { text: string; tip: Tip } {
  let tip = start;
  let text = "";
  for (const event of events) {
    const sequence = tip.sequence + 1;
    const time = Date.parse(event.time);
    const latest = tip.latest > time ? tip.latest : undefined;
    const line = seal(key, { sequence, ...event, latest, previous: tip.mac });
    text += `${line.text}\n`;
    tip = { sequence, mac: line.mac, latest: latest ?? time };
  }
  return { text, tip };
}

/** Writes all of the events or, when it throws, none. */
export function writeEvents(stateDir: string, events: TimedEvent[]): Promise<void> {
  return withAppendLock(stateDir, async () => {
    mkdirSync(journalDir(stateDir), { recursive: true, mode: 0o700 });
    const segments = listSegments(stateDir);
    const { key, tip, notes } = await resume(stateDir, segments);
    const written = chain(key, tip, [...notes, ...events]);
    const last = segments.at(-1)?.path;
    const hasRoom = last !== undefined && statSync(last).size < SEGMENT_BYTES;
    const file = await open(hasRoom ? last : segmentPath(stateDir, tip.sequence + 1), "a", 0o600);
    const { size } = await file.stat();
    try {
      await file.appendFile(written.text);
      // After a power cut, a head that is ahead of the entries would read as a cut-off tail.
      await file.datasync();
      writeHead(stateDir, key, written.tip);
    } catch (error) {
      await file.truncate(size);
      throw error;
    } finally {
      await file.close();
    }
  });
}
