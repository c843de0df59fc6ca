import type { Host } from "../domain/host.ts";
import { replay } from "../os/replay.ts";
import { decodeText } from "../os/text.ts";

const MEGABYTE = 1024 * 1024;
/** The most that the recorder takes between two looks at a part's size. */
const BATCH_BYTES = 4096 * 256;

/** Output on a host, in parts of this size. Past three parts, the first and the last two are kept. */
export interface Recording {
  path: string;
  partBytes: number;
}

export const AGENT_PART_BYTES = 8 * MEGABYTE;
export const INSTALL_PART_BYTES = 2 * MEGABYTE;

/** Printed around the agent's own output. Terminals ignore them. */
export const MARKS = { start: "\x1b]7717;crew-start\x07", end: "\x1b]7717;crew-end\x07" };

/** The parts read so far, by path. They only grow, so whoever reads again and again asks only for what is new. */
export type ReadParts = Map<string, Buffer>;

/** As plain text, not yet masked. Undefined when nothing was recorded. */
export async function readRecording(
  host: Host,
  { path, partBytes }: Recording,
  known: ReadParts = new Map(),
): Promise<string | undefined> {
  async function read(part: number): Promise<Buffer | undefined> {
    const file = part === 0 ? path : `${path}.${part}`;
    const old = known.get(file) ?? Buffer.alloc(0);
    const slice = await host.read(file, { offset: old.length, limit: partBytes + BATCH_BYTES });
    if (slice === undefined || slice.size < old.length) known.delete(file);
    else known.set(file, Buffer.concat([old, slice.content]));
    return known.get(file);
  }
  const [first, pointer] = await Promise.all([read(0), host.read(`${path}.last`)]);
  if (first === undefined) return undefined;
  const last = Number(pointer?.content.toString()) || 0;
  for (let part = 1; part < last - 1; part += 1) known.delete(`${path}.${part}`);
  const later = (await Promise.all([last - 1, last].filter((part) => part > 0).map(read))).flatMap(
    (part) => part ?? [],
  );
  const bytes = Buffer.concat(last > 2 ? withGap(first, Buffer.concat(later), last - 2, partBytes) : [first, ...later]);
  const start = bytes.indexOf(MARKS.start);
  const end = bytes.lastIndexOf(MARKS.end);
  return replay(decodeText(bytes.subarray(Math.max(0, start), end > start ? end : undefined)));
}

/** The lines that the gap runs through go too, since half a secret cannot be masked. */
function withGap(head: Buffer, tail: Buffer, parts: number, partBytes: number): Buffer[] {
  const near = 64 * 1024;
  const headEnd = Math.max(head.lastIndexOf("\n"), head.length - near);
  const tailStart = tail.subarray(0, near).indexOf("\n") + 1 || near;
  const size = partBytes / MEGABYTE;
  const notice = `[crew: at least ${parts * size} MB is left out here; the first ${size} MB and the last ${size} MB are kept]`;
  return [head.subarray(0, headEnd), Buffer.from(`\n${notice}\n`), tail.subarray(tailStart)];
}
