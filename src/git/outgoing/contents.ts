import { CrewError } from "../../domain/errors.ts";
import type { Finder } from "../../os/secret-search.ts";
import { type Format, formatOf, MAX_ARCHIVE_BYTES, MAX_ARCHIVE_MEGABYTES, SIGNATURE_BYTES } from "./archives.ts";
import { identityOf } from "./copies.ts";
import type { Clone } from "./git-stream.ts";
import { lfsDirectory, lfsIdOf, type Reader, readLfs, readObjects } from "./objects.ts";
import { type Hits, scanner } from "./scan.ts";

const MAX_NESTING = 6;
const PART_BYTES = 1024 * 1024;

export interface Content {
  /** As git stores it, so an LFS file is small. */
  size: number;
  hits: Hits;
  /** Its own, and those of the files that are packed in it. */
  identities: string[];
  /** What keeps some of it from being searched, such as "a 7z archive". */
  sealed?: string;
  /** The LFS content that it points to. */
  lfsId?: string;
  /** The clone lacks that content. */
  missing?: boolean;
}

/** What is left of the limits while one file is unpacked. */
interface Allowance {
  depth: number;
  left: { bytes: number };
}

function unpack({ name, unpack }: Format, parts: Buffer[], size: number, allowance: Allowance): Buffer[] | string {
  const tooLarge = `a ${name} archive of over ${MAX_ARCHIVE_MEGABYTES} MB`;
  if (unpack === undefined) return `an archive in ${name} format`;
  if (allowance.depth >= MAX_NESTING) return `archives nested over ${MAX_NESTING} deep`;
  if (size > MAX_ARCHIVE_BYTES) return tooLarge;
  try {
    const members = unpack(Buffer.concat(parts), Math.max(1, allowance.left.bytes));
    allowance.left.bytes -= Math.max(0, members.reduce((sum, { length }) => sum + length, 0) - size);
    return members;
  } catch (error) {
    return error instanceof RangeError ? `${tooLarge} when unpacked` : `a damaged or encrypted ${name} archive`;
  }
}

/** Adds to `content` what a file of `size` bytes holds, and what is packed in it. */
function searcher(content: Content, size: number, findHanded: Finder, allowance: Allowance): Reader {
  const parts: Buffer[] = [];
  let length = 0;
  let format: Format | undefined;
  const plain = scanner(findHanded, (hits, start) => {
    for (const [text, hit] of hits) content.hits.set(text, hit);
    content.identities.push(identityOf(size, start));
    if (allowance.depth === 0) content.lfsId ??= lfsIdOf(size, start);
  });
  return {
    write(part): void {
      plain.write(part);
      if (length < SIGNATURE_BYTES) format = formatOf(Buffer.concat([...parts, part.subarray(0, SIGNATURE_BYTES)]));
      if (length < SIGNATURE_BYTES || (format?.unpack && size <= MAX_ARCHIVE_BYTES)) parts.push(part);
      length += part.length;
    },
    end(): void {
      plain.end();
      const members = format ? unpack(format, parts.splice(0), size, allowance) : [];
      if (typeof members === "string") content.sealed ??= members;
      else {
        for (const member of members) {
          const reader = searcher(content, member.length, findHanded, { ...allowance, depth: allowance.depth + 1 });
          for (let at = 0; at < member.length; at += PART_BYTES) reader.write(member.subarray(at, at + PART_BYTES));
          reader.end();
        }
      }
    },
  };
}

/** Scans each blob, the LFS content that it points to, and the files packed in either. */
export async function scanBlobs(
  clone: Clone,
  ids: Iterable<string>,
  findHanded: Finder,
): Promise<Map<string, Content>> {
  const wanted = new Set(ids);
  const contents = new Map<string, Content>();
  const open = (content: Content, size: number): Reader =>
    searcher(content, size, findHanded, { depth: 0, left: { bytes: MAX_ARCHIVE_BYTES } });
  await readObjects(clone, wanted, (id, size) => {
    const content = { size, hits: new Map(), identities: [] };
    contents.set(id, content);
    return open(content, size);
  });
  if (contents.size < wanted.size) throw new CrewError(`git gave only ${contents.size} of ${wanted.size} files`);
  let directory: string | undefined;
  for (const content of contents.values()) {
    if (content.lfsId === undefined) continue;
    directory ??= await lfsDirectory(clone);
    content.missing = !(await readLfs(directory, content.lfsId, (size) => open(content, size)));
  }
  return contents;
}
