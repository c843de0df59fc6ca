import { badInput } from "../../../domain/errors.ts";
import type { Host, ReadOptions } from "../../../domain/host.ts";
import { unlessThrown } from "../../../os/files.ts";
import { decodeText } from "../../../os/text.ts";

// Agents' files and output are untrusted and change shape between versions, so each field is checked as it is read.
export type Fields = Readonly<Record<string, unknown>>;

const MAX_CONFIG_BYTES = 128 * 1024 * 1024;
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;

export function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function amount(value: unknown): number {
  return typeof value === "number" && Number.isFinite(value) && value > 0 ? value : 0;
}

export function parseFields(json: string | undefined): Fields {
  return fields(unlessThrown(() => JSON.parse(json ?? "")));
}

export function parseLines(lines: string): Fields[] {
  return lines
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map(parseFields);
}

/** An id goes on a command line later, so it must not be able to pass for an option. */
export function sessionIdOf(value: unknown): string | undefined {
  return typeof value === "string" && /^\w[\w-]{0,127}$/.test(value) ? value : undefined;
}

export async function readText(host: Host, path: string, options?: ReadOptions): Promise<string | undefined> {
  const file = await host.read(path, options);
  return file && decodeText(file.content);
}

/** One of the user's own JSON files; empty when it is missing or blank. */
export async function readUserJson(host: Host, path: string, { comments = false } = {}): Promise<Fields> {
  const saved = await readText(host, path, { limit: MAX_CONFIG_BYTES });
  const json = comments ? saved?.replace(STRING_OR_COMMENT, (found) => (found.startsWith('"') ? found : "")) : saved;
  try {
    return fields(JSON.parse(json?.trim() || "{}"));
  } catch (cause) {
    // The parser's own message quotes the file, which may hold a secret.
    const where = /at position \d+/.exec(String(cause))?.[0];
    throw badInput(
      `${path} is not valid JSON${where ? ` (${where})` : ""}`,
      `Correct it, and save it as UTF-8${comments ? "" : " without comments"}.`,
    );
  }
}
