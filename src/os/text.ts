import { stripVTControlCharacters } from "node:util";

/** Drops a byte-order mark, which editors on Windows add. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** Text from a ticket or an agent, with nothing left that a terminal would act on. Keeps newlines and tabs. */
export function inert(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function oneLine(text: string): string {
  return inert(text).replace(/\s+/g, " ").trim();
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split("\n").slice(-count).join("\n");
}
