import { existsSync, readFileSync } from "node:fs";
import { headClaimsEntries, headPath, keyPath, readHead, readKey, withAppendLock } from "./anchor.ts";
import { firstSequence, isEntry, type Line, LOST_MAC, ORIGIN, parseSealed, type Tip, tipAfter } from "./format.ts";
import { linesForward, listSegments, type Segment } from "./segments.ts";

export interface Damage {
  kind: "edited" | "reordered" | "deleted" | "inserted" | "cut-off" | "unanchored";
  /** The first entry that is affected, where there is one to name. */
  sequence?: number;
  file: string;
  line?: number;
  message: string;
}

export interface Verification {
  ok: boolean;
  /** How many entries were found sound, and how many a compaction dropped, before any damage. */
  entries: number;
  compacted: number;
  /** The size of a last line that a crash left unfinished. The next append removes it. */
  tornBytes: number;
  damage?: Damage;
}

interface Snapshot {
  key: string | undefined;
  head: Tip | undefined;
  isUsed: boolean;
  segments: Segment[];
  lastText: string;
}

function takeSnapshot(stateDir: string): Snapshot {
  const key = readKey(stateDir);
  const segments = listSegments(stateDir);
  const last = segments.at(-1);
  const head = key === undefined ? undefined : readHead(stateDir, key);
  const isUsed = last !== undefined || headClaimsEntries(stateDir);
  return { key, head, isUsed, segments, lastText: last === undefined ? "" : readFileSync(last.path, "utf8") };
}

export function follows(line: Line | undefined, tip: Tip): line is Line {
  return line !== undefined && firstSequence(line) === tip.sequence + 1 && line.previous === tip.mac;
}

function span(first: number, last: number): string {
  return first === last ? `Entry ${first} was` : `Entries ${first} to ${last} were`;
}

/** Says what became of entry `sequence`, given the line that stands in its place. */
function diagnose(sequence: number, found: Line | undefined, segments: Segment[]): Pick<Damage, "kind" | "message"> {
  if (found?.previous === LOST_MAC) {
    return { kind: "unanchored", message: `The journal's key or head was lost before entry ${firstSequence(found)}` };
  }
  if (found === undefined || firstSequence(found) === sequence) {
    const otherCause = sequence === 1 ? ", or the key was replaced" : "";
    return { kind: "edited", message: `Entry ${sequence} was edited${otherCause}` };
  }
  if (firstSequence(found) < sequence) {
    return { kind: "inserted", message: `A copy of entry ${firstSequence(found)} was put before entry ${sequence}` };
  }
  const opening = new RegExp(`^\\{"v":\\d+,"sequence":${sequence},`, "m");
  if (segments.some(({ path }) => opening.test(readFileSync(path, "utf8")))) {
    return { kind: "reordered", message: `Entry ${sequence} was reordered` };
  }
  return { kind: "deleted", message: `${span(sequence, firstSequence(found) - 1)} deleted` };
}

function findDamage(stateDir: string, snapshot: Snapshot, tally: Omit<Verification, "ok">): Damage | undefined {
  const { key, head, segments, lastText } = snapshot;
  if (key === undefined) {
    if (!snapshot.isUsed) return undefined;
    return { kind: "unanchored", file: keyPath(stateDir), message: "The key is missing, so no entry can be trusted" };
  }
  const lastLines = lastText.split("\n");
  const unfinishedLine = lastLines.at(-1) === "" ? undefined : lastLines.length;
  if (unfinishedLine === undefined) lastLines.pop();
  let tip = ORIGIN;
  for (const segment of segments) {
    const isLast = segment === segments.at(-1);
    let lineNumber = 0;
    for (const text of isLast ? lastLines : linesForward(segment.path)) {
      lineNumber++;
      const sequence = tip.sequence + 1;
      const isUnfinished = isLast && lineNumber === unfinishedLine;
      if (isUnfinished && sequence > (head?.sequence ?? 0)) {
        tally.tornBytes = Buffer.byteLength(text);
        break;
      }
      const line = parseSealed(key, text);
      const place = { sequence, file: segment.path, line: lineNumber };
      if (isUnfinished && line === undefined) break;
      if (!follows(line, tip)) return { ...diagnose(sequence, line, segments), ...place };
      if (lineNumber === 1 && segment.first !== sequence) {
        return { kind: "reordered", message: `Entry ${sequence} was moved to another segment`, ...place };
      }
      tip = tipAfter(line);
      if (tip.sequence === head?.sequence && tip.mac !== head.mac) {
        return { kind: "edited", message: `Entry ${tip.sequence} is not the one that the head records`, ...place };
      }
      if (isEntry(line)) tally.entries++;
      else tally.compacted += tip.sequence - sequence + 1;
    }
  }
  if (head === undefined) {
    const message = "The head is missing or was edited, so entries may have been cut off";
    return { kind: "unanchored", file: headPath(stateDir), message };
  }
  if (tip.sequence >= head.sequence) return undefined;
  const message = `${span(tip.sequence + 1, head.sequence)} cut off the end`;
  return { kind: "cut-off", sequence: tip.sequence + 1, file: segments.at(-1)?.path ?? headPath(stateDir), message };
}

/** Checks the journal as it stood when called, while others go on appending. */
export async function verifyJournal(stateDir: string): Promise<Verification> {
  const tally = { entries: 0, compacted: 0, tornBytes: 0 };
  if (!existsSync(stateDir)) return { ok: true, ...tally };
  const snapshot = await withAppendLock(stateDir, () => takeSnapshot(stateDir));
  const damage = findDamage(stateDir, snapshot, tally);
  return { ok: damage === undefined, ...tally, damage };
}

export function describeDamage({ message, file, line }: Damage): string {
  return `${message} (${file}${line === undefined ? "" : `:${line}`})`;
}
