import { StringDecoder } from "node:string_decoder";
import { CrewError } from "../../domain/errors.ts";
import type { Finder, Match } from "../../os/secret-search.ts";
import { findTokens } from "../../os/token-forms.ts";
import { START_BYTES } from "./copies.ts";
import type { Reader } from "./objects.ts";

const STEP = 1024 * 1024;
/** Longer than any secret in any spelling, so that one across two steps is whole in the second. */
const OVERLAP = 64 * 1024;
const MAX_HITS = 100_000;
const BASE64_LINE_BREAK = /\n(?<=[A-Za-z\d+/]{60}\r?\n)[ \t]*|\r(?<=[A-Za-z\d+/]{60}\r)(?=\n)/g;
const BASE64_RUN = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{26,}/g;

export interface Hit {
  what: string;
  /** Known by its value, not by its form. */
  handed: boolean;
}

/** By the text that was found, which must go no further than the search. */
export type Hits = Map<string, Hit>;

/** Adds the secrets in a text to `hits`. A value that crew handed over is named as that, whatever form it has. */
export function scanText(text: string, findHanded: Finder, hits: Hits = new Map()): Hits {
  function add(within: string, matches: Match[], handed: boolean): void {
    for (const { what, start, end } of matches) {
      // A copy, since a slice would keep the whole text in memory.
      const found = Buffer.from(within.slice(start, end)).toString();
      if (!hits.has(found)) hits.set(found, { what, handed });
    }
  }
  const unwrapped = text.replace(BASE64_LINE_BREAK, "");
  const decoded = (unwrapped.match(BASE64_RUN) ?? [])
    .map((run) => Buffer.from(run, "base64").toString("latin1"))
    .join("\n");
  add(text, findHanded(text), true);
  if (unwrapped.length < text.length) add(unwrapped, findHanded(unwrapped), true);
  add(text, findTokens(text), false);
  add(decoded, findTokens(decoded), false);
  if (hits.size > MAX_HITS) throw new CrewError(`one file holds over ${MAX_HITS} things that look like secrets`);
  return hits;
}

/** Scans content of any size in bounded memory. `done` gets its hits and its first bytes. */
export function scanner(findHanded: Finder, done: (hits: Hits, start: Buffer) => void): Reader {
  const decoder = new StringDecoder();
  const hits: Hits = new Map();
  const first: Buffer[] = [];
  let [text, length] = ["", 0];
  return {
    write(part): void {
      if (length < START_BYTES) first.push(part);
      length += part.length;
      text += decoder.write(part);
      if (text.length < STEP) return;
      scanText(text, findHanded, hits);
      text = text.slice(-OVERLAP);
    },
    end: () => done(scanText(text + decoder.end(), findHanded, hits), Buffer.concat(first)),
  };
}
