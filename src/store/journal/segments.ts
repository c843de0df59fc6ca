import { closeSync, openSync, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { listIfPresent } from "../../os/files.ts";

const NEWLINE = 0x0a;
const BLOCK_BYTES = 32 * 1024;

export interface Segment {
  path: string;
  /** The sequence that it starts at, which is also its name. */
  first: number;
}

export function journalDir(stateDir: string): string {
  return join(stateDir, "journal");
}

export function segmentPath(stateDir: string, first: number): string {
  return join(journalDir(stateDir), `${String(first).padStart(12, "0")}.jsonl`);
}

/** Oldest first. */
export function listSegments(stateDir: string): Segment[] {
  const directory = journalDir(stateDir);
  return listIfPresent(directory)
    .filter((name) => /^\d{12}\.jsonl$/.test(name))
    .sort()
    .map((name) => ({ path: `${directory}/${name}`, first: Number.parseInt(name, 10) }));
}

/** The segments that can hold `sequence` or anything later. */
export function segmentsFrom(stateDir: string, sequence: number): Segment[] {
  const segments = listSegments(stateDir);
  const holder = segments.findLastIndex(({ first }) => first <= sequence);
  return segments.slice(Math.max(holder, 0));
}

/** In small blocks: whole segments would pile up in memory between garbage collections. */
export function* linesForward(path: string): Generator<string> {
  const file = openSync(path, "r");
  const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
  const decoder = new StringDecoder();
  let rest = "";
  try {
    for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer)) {
      const lines = decoder.write(buffer.subarray(0, length)).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      yield* lines;
    }
    rest += decoder.end();
    if (rest !== "") yield rest;
  } finally {
    closeSync(file);
  }
}

interface Block {
  /** Whole lines, newest first. */
  lines: string[];
  /** The offset in the file just past the newest line's newline. */
  end: number;
}

/** Reads from the end in growing blocks. An unfinished last line, torn or still being written, is left out. */
export async function* blocksBackward(path: string): AsyncGenerator<Block> {
  const file = await open(path);
  try {
    let end = (await file.stat()).size;
    for (let length = BLOCK_BYTES; end > 0; length *= 2) {
      const start = Math.max(0, end - length);
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
      const bytes = buffer.subarray(0, bytesRead);
      const from = start === 0 ? 0 : bytes.indexOf(NEWLINE) + 1;
      const to = bytes.lastIndexOf(NEWLINE);
      if (to >= from) yield { lines: bytes.toString("utf8", from, to).split("\n").reverse(), end: start + to + 1 };
      if (start === 0) return;
      if (from > 0) end = start + from;
    }
  } finally {
    await file.close();
  }
}
