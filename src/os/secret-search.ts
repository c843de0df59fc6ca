import { createHash } from "node:crypto";
import type { Secret } from "./secret-values.ts";

/** Enough to find one spelling of a secret in a text, and not enough to read it back. */
export interface Fingerprint {
  what: string;
  length: number;
  /** 16-bit hashes of its first and last characters, which spare most places the digest. */
  head: number;
  tail: number;
  digest: string;
}

export interface Match {
  what: string;
  start: number;
  end: number;
}

export type Finder = (text: string) => Match[];

const WINDOW = 4;
const MIN_ENCODED_LENGTH = 8;

export function digestOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 32);
}

function bucket(window: number): number {
  return Math.imul(window, 0x9e3779b1) >>> 16;
}

function bucketBefore(text: string, end: number): number {
  let window = 0;
  for (let at = end - WINDOW; at < end; at++) window = (window << 8) ^ (text.charCodeAt(at) & 0xff);
  return bucket(window);
}

/** Inside a longer text a value starts at any of three offsets, and its edges mix with its neighbours. */
function base64Spellings(bytes: Buffer): string[] {
  const inner = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return inner.flatMap((text) => [text, text.replaceAll("+", "-").replaceAll("/", "_")]);
}

function spellings(value: string): string[] {
  const bytes = Buffer.from(value);
  const json = JSON.stringify(value).slice(1, -1);
  const escaped = (pattern: RegExp): string =>
    json.replace(pattern, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const url = encodeURIComponent(bytes.toString());
  const strictUrl = url.replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
  return [
    value,
    ...[json, json.replaceAll("/", "\\/"), escaped(/[^ -~]/g), escaped(/[<>&]/g)],
    ...[url, strictUrl, strictUrl.replaceAll("%20", "+"), strictUrl.replaceAll("%2F", "/")],
    url.replace(/%../g, (code) => code.toLowerCase()),
    // As `export -p` and `set` print it, as a page holds it, and in UTF-16.
    ...[value.replace(/["$`\\]/g, "\\$&"), value.replaceAll("'", "'\\''")],
    value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    [...value].join("\0"),
    ...(bytes.length >= MIN_ENCODED_LENGTH ? [...base64Spellings(bytes), bytes.toString("hex")] : []),
  ];
}

export function fingerprintsOf(secrets: readonly Secret[]): Fingerprint[] {
  return secrets.flatMap(({ what, value }) =>
    [...new Set(value.length < WINDOW ? [] : spellings(value))].map((text) => ({
      what,
      length: text.length,
      head: bucketBefore(text, WINDOW),
      tail: bucketBefore(text, text.length),
      digest: digestOf(text),
    })),
  );
}

/** One pass over the text, however many secrets there are. */
export function finderOf(fingerprints: readonly Fingerprint[]): Finder {
  if (fingerprints.length === 0) return () => [];
  const isHead = new Uint8Array(1 << 16);
  const byHead = new Map<number, Map<string, Fingerprint>>();
  for (const print of fingerprints) {
    isHead[print.head] = 1;
    const same = byHead.get(print.head) ?? new Map<string, Fingerprint>();
    if (!same.has(print.digest)) byHead.set(print.head, same.set(print.digest, print));
  }
  return (text) => {
    const matches: Match[] = [];
    for (let at = 0, window = 0; at < text.length; at++) {
      window = (window << 8) ^ (text.charCodeAt(at) & 0xff);
      const start = at + 1 - WINDOW;
      if (isHead[bucket(window)] === 0 || start < 0) continue;
      for (const { what, length, tail, digest } of byHead.get(bucket(window))?.values() ?? []) {
        const end = start + length;
        if (end > text.length || bucketBefore(text, end) !== tail) continue;
        if (digestOf(text.slice(start, end)) === digest) matches.push({ what, start, end });
      }
    }
    return matches;
  };
}

/** Replaces each match. Matches that overlap are replaced as one, so that no part of either is left. */
export function replaceMatches(text: string, matches: readonly Match[], mask: (what: string) => string): string {
  let [result, done] = ["", 0];
  for (const { what, start, end } of matches.toSorted((first, second) => first.start - second.start)) {
    if (start >= done) result += text.slice(done, start) + mask(what);
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
