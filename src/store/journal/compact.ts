import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CrewError } from "../../domain/errors.ts";
import { listIfPresent, replaceFile } from "../../os/files.ts";
import { readKey, withAppendLock, withUpkeepLock } from "./anchor.ts";
import {
  type EntryLine,
  firstSequence,
  type GapLine,
  isEntry,
  parseSealed,
  seal,
  type Tip,
  tipAfter,
} from "./format.ts";
import { readMarks } from "./query.ts";
import { journalDir, listSegments } from "./segments.ts";
import { describeDamage, follows, verifyJournal } from "./verify.ts";
import { writeEvents } from "./writer.ts";

export interface Compaction {
  dropped: number;
  kept: number;
}

function refusal(cause: string): CrewError {
  return new CrewError(`The journal does not verify, so it was not compacted: ${cause}`, {
    remedy: "To start a new one, move journal/, journal.key and journal.head out of the state directory together.",
  });
}

/**
 * Kept lines stay as they are, and a gap carries both ends of what it replaces. So a segment joins its neighbours
 * whether or not they were compacted, and a crash between two segments does no harm.
 */
function thin(
  key: string,
  path: string,
  isDroppable: (entry: EntryLine) => boolean,
): { text: string; dropped: number } {
  const texts = readFileSync(path, "utf8").split("\n");
  const unfinished = texts.pop();
  const pieces: (string | GapLine)[] = [];
  let tip: Tip | undefined;
  let dropped = 0;
  for (const text of texts) {
    // Checked again, because a gap vouches for exactly the lines read here.
    const line = parseSealed(key, text);
    if (line === undefined || (tip !== undefined && !follows(line, tip))) throw refusal(`${path} has just changed`);
    tip = tipAfter(line);
    if (isEntry(line) && !isDroppable(line)) {
      pieces.push(text);
      continue;
    }
    if (isEntry(line)) dropped++;
    const last = pieces.at(-1);
    if (typeof last === "object") last.through = tip;
    else pieces.push({ from: firstSequence(line), previous: line.previous, through: tip });
  }
  const lines = pieces.map((piece) => (typeof piece === "string" ? piece : seal(key, piece).text));
  return { text: [...lines, unfinished].join("\n"), dropped };
}

function removeDrafts(stateDir: string): void {
  const directory = journalDir(stateDir);
  for (const name of listIfPresent(directory)) {
    if (/\.jsonl\.\d+\.tmp$/.test(name)) rmSync(join(directory, name));
  }
}

async function compact(stateDir: string, before: number, dryRun: boolean): Promise<Compaction> {
  const { damage, entries } = await verifyJournal(stateDir);
  if (damage !== undefined) throw refusal(describeDamage(damage));
  const key = readKey(stateDir);
  if (key === undefined) return { dropped: 0, kept: 0 };
  const segments = listSegments(stateDir);
  const marks = await readMarks(segments);
  const isDroppable = ({ sequence, time, type, severity }: EntryLine): boolean =>
    Date.parse(time) < before &&
    severity === "info" &&
    !type.startsWith("journal.") &&
    (marks.get(sequence) ?? "normal") === "normal";

  if (!dryRun) removeDrafts(stateDir);
  let dropped = 0;
  for (const segment of segments) {
    const rewrite = (): void => {
      const thinned = thin(key, segment.path, isDroppable);
      if (thinned.dropped > 0 && !dryRun) replaceFile(segment.path, thinned.text, { durable: true });
      dropped += thinned.dropped;
    };
    if (segment === segments.at(-1)) await withAppendLock(stateDir, rewrite);
    else rewrite();
  }
  return { dropped, kept: Math.max(entries - dropped, 0) };
}

/** Drops routine entries from before `before`: those of severity info that nobody marked. */
export async function compactJournal(
  stateDir: string,
  { before, dryRun = false }: { before: number; dryRun?: boolean },
): Promise<Compaction> {
  if (dryRun) return compact(stateDir, before, true);
  const result = await withUpkeepLock(stateDir, () => compact(stateDir, before, false));
  if (result.dropped === 0) return result;
  await writeEvents(stateDir, [
    {
      time: new Date().toISOString(),
      type: "journal.compacted",
      severity: "info",
      actor: "person",
      summary: `Routine entries dropped: ${result.dropped}`,
      payload: { ...result, before: new Date(before).toISOString() },
    },
  ]);
  return result;
}
