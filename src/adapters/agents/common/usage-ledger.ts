import { randomUUID } from "node:crypto";
import type { AgentPlace, TokenUsage } from "../../../domain/agent.ts";
import type { FileSlice, Host } from "../../../domain/host.ts";
import { tallyNamePath } from "../../../domain/usage.ts";
import { shellCommand } from "../../../os/shell.ts";
import { decodeText, oneLine } from "../../../os/text.ts";
import { type Fields, parseFields, parseLines, readText, text } from "./json.ts";

const CHUNK = 4 * 1024 * 1024;
const MAX_FILES = 2000;
/** Of one call, so that an agent cannot keep crew reading. The next call goes on from there. */
const MAX_CHUNKS = 128;

/** What a reader must remember between the lines of one transcript. */
export type Memo = Record<string, string | number | undefined>;

/** The tokens of one model request. A later line with the same id can only raise them. */
export type LineReader = (line: Fields, memo: Memo) => { id: string; usage: TokenUsage } | undefined;

interface Cursor {
  offset: number;
  memo: Memo;
  /** Of the transcript when it was last read to its end. */
  modifiedAt?: number;
}

interface Ledger {
  cursors: Record<string, Cursor>;
  requests: Record<string, TokenUsage>;
}

export function modelAndDay(model: unknown, timestamp: unknown): Pick<TokenUsage, "model" | "day"> {
  const time = new Date(Date.parse(text(timestamp) ?? "") || Date.now());
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  return { model: oneLine(text(model) ?? "unknown").slice(0, 100), day: local.toISOString().slice(0, 10) };
}

/** The regular files under a directory of the agent's, none reached through a link. */
export async function findFiles(host: Host, directory: string, pattern: string): Promise<string[]> {
  const script = `find "$1" -type f -name "$2" 2>/dev/null | head -n ${MAX_FILES}`;
  const { stdout } = await host.exec(shellCommand(script, directory, pattern));
  return stdout.split("\n").filter((path) => path.startsWith(`${directory}/`));
}

const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** A request keeps the day and model that it was first counted under, or the run would count it under both. */
function atLeast(usage: TokenUsage, earlier: TokenUsage = usage): TokenUsage {
  return { ...earlier, ...Object.fromEntries(KINDS.map((kind) => [kind, Math.max(usage[kind], earlier[kind])])) };
}

function totals(requests: TokenUsage[]): TokenUsage[] {
  const rows = new Map<string, TokenUsage>();
  for (const request of requests) {
    const key = `${request.day} ${request.model}`;
    const row = rows.get(key) ?? {
      model: request.model,
      day: request.day,
      input: 0,
      output: 0,
      cacheRead: 0,
      cacheWrite: 0,
    };
    for (const kind of KINDS) row[kind] += request[kind];
    if (request.costUsd !== undefined) row.costUsd = (row.costUsd ?? 0) + request.costUsd;
    rows.set(key, row);
  }
  return [...rows.keys()].sort().flatMap((key) => rows.get(key) ?? []);
}

/** Whether the transcript has been cut or rewritten, so that what is at the cursor does not follow what was read. */
function isRewritten({ offset, modifiedAt }: Cursor, file: FileSlice): boolean {
  if (file.size < offset) return true;
  if (modifiedAt === undefined || offset === 0) return false;
  if (file.size === offset) return file.modifiedAt !== modifiedAt;
  const end = file.content.indexOf("\n");
  return end >= 0 && parseLines(decodeText(file.content.subarray(0, end))).length === 0;
}

/** Totals of the transcripts in `directory`. How far each was read is kept where the agent cannot write. */
export async function transcriptUsage(
  host: Host,
  place: AgentPlace,
  directory: string,
  readLine: LineReader,
): Promise<TokenUsage[]> {
  const path = `${place.inputDir}/usage.json`;
  const [saved, transcripts] = await Promise.all([
    readText(host, path, { limit: 64 * CHUNK }),
    findFiles(host, directory, "*.jsonl"),
  ]);
  const ledger: Ledger = { cursors: {}, requests: {}, ...parseFields(saved) };
  let chunks = 0;
  for (const transcript of transcripts) {
    const cursor = ledger.cursors[transcript] ?? { offset: 0, memo: {} };
    ledger.cursors[transcript] = cursor;
    while (chunks < MAX_CHUNKS) {
      const file = await host.read(transcript, { offset: cursor.offset, limit: CHUNK, within: place.stateDir });
      if (file === undefined) break;
      if (isRewritten(cursor, file)) {
        // Requests are known by their ids, so reading from the start counts none twice.
        Object.assign(cursor, { offset: 0, memo: {} });
        chunks += 1;
        continue;
      }
      const full = file.content.length === CHUNK;
      // A last line may be half written. One that fills a whole chunk is a tool's output, and is passed over.
      const length = file.content.lastIndexOf("\n") + 1 || (full ? CHUNK : 0);
      for (const line of parseLines(decodeText(file.content.subarray(0, length)))) {
        const request = readLine(line, cursor.memo);
        if (request === undefined) continue;
        const key = `#${request.id.slice(0, 200)}`;
        ledger.requests[key] = atLeast(request.usage, ledger.requests[key]);
      }
      cursor.offset += length;
      cursor.modifiedAt = full ? undefined : file.modifiedAt;
      if (!full) break;
      chunks += 1;
    }
  }
  const content = JSON.stringify(ledger);
  const name = saved === undefined ? [{ path: tallyNamePath(place), content: randomUUID() }] : [];
  if (transcripts.length > 0 && content !== saved) await host.write([...name, { path, content }]);
  return totals(Object.values(ledger.requests));
}
