import { gunzipSync } from "node:zlib";
import { unzipSync } from "fflate";

/** Of an archive, and of all that it unpacks to. Each is held in memory. */
export const MAX_ARCHIVE_MEGABYTES = 256;
export const MAX_ARCHIVE_BYTES = MAX_ARCHIVE_MEGABYTES * 1024 * 1024;

const TAR_BLOCK = 512;
/** Enough of a file's start to tell its format. */
export const SIGNATURE_BYTES = TAR_BLOCK;

export interface Format {
  name: string;
  /** As Latin-1 text. */
  signature: RegExp;
  /** Throws a RangeError past `limit` bytes. Absent for a format that crew cannot open. */
  unpack?(archive: Buffer, limit: number): Buffer[];
}

function unzip(archive: Buffer, limit: number): Buffer[] {
  if (archive.readUInt16LE(6) & 1) throw new Error("encrypted");
  let total = 0;
  const members = unzipSync(archive, {
    filter({ originalSize }): boolean {
      total += originalSize;
      if (total > limit) throw new RangeError("too large");
      return true;
    },
  });
  return Object.values(members).map(({ buffer, byteOffset, length }) => Buffer.from(buffer, byteOffset, length));
}

function untar(archive: Buffer): Buffer[] {
  const members: Buffer[] = [];
  for (let at = 0; at + TAR_BLOCK <= archive.length; ) {
    const size = Number.parseInt(archive.toString("latin1", at + 124, at + 136), 8);
    if (!(size >= 0)) break;
    members.push(archive.subarray(at + TAR_BLOCK, at + TAR_BLOCK + size));
    at += TAR_BLOCK * (1 + Math.ceil(size / TAR_BLOCK));
  }
  return members;
}

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: the signatures are binary
const FORMATS: readonly Format[] = [
  {
    name: "gzip",
    signature: /^\x1f\x8b\x08/,
    unpack: (bytes, limit) => [gunzipSync(bytes, { maxOutputLength: limit })],
  },
  { name: "zip", signature: /^PK\x03\x04/, unpack: unzip },
  { name: "tar", signature: /^.{257}ustar[\0 ]/s, unpack: untar },
  { name: "bzip2", signature: /^BZh\d1AY&SY/ },
  { name: "xz", signature: /^\xfd7zXZ\0/ },
  { name: "zstd", signature: /^\x28\xb5\x2f\xfd/ },
  { name: "lz4", signature: /^\x04\x22\x4d\x18/ },
  { name: "7z", signature: /^7z\xbc\xaf\x27\x1c/ },
  { name: "RAR", signature: /^Rar!\x1a\x07/ },
];
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: the signatures are binary

/** By content, since a jar, a Word file and a Playwright trace are all zip archives. */
export function formatOf(start: Buffer): Format | undefined {
  const text = start.toString("latin1", 0, SIGNATURE_BYTES);
  return FORMATS.find(({ signature }) => signature.test(text));
}
