import { parseDocument } from "yaml";
import { CrewError } from "../../../domain/errors.ts";

// The byte-order mark is matched as three Latin-1 characters, which is how `withStatus` sees it.
const OPENING = /^(?:\xEF\xBB\xBF)?\s*?---[ \t]*(?:\r\n|\r|\n)/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|$)/m;
const STATUS_LINE = /^(["']?(?:status|state)["']?[ \t]*:)([ \t]*)("[^"\r\n]*"|'[^'\r\n]*'|(?:[ \t]*[^ \t\r\n#])*)/im;
const FRONT_MATTER_LIMIT = 64 * 1024;

/** Where the YAML starts and ends, and where the text after it starts. `end` is undefined if it is never closed. */
function locate(text: string): { start: number; end?: number; body: number } | undefined {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const closing = CLOSING.exec(text.slice(start));
  if (!closing) return { start, body: start };
  return { start, end: start + closing.index, body: start + closing.index + closing[0].length };
}

/** People write `title: Fix: the #2 bug` and `blockers: #12`, where YAML would see an error or a comment. */
function quotePlainText(yaml: string): string {
  return yaml
    .replace(/^(title *: +)([^\s"'|>].*)$/gim, (_, key, value) => key + JSON.stringify(value))
    .replace(/^([\w -]+: +| *- +)(#\w.*)$/gm, (_, key, value) => key + JSON.stringify(value));
}

/** Keys come in lower case without separators, and every scalar as the text that was typed. */
export function readFrontMatter(text: string): { fields: Map<string, unknown>; body: string } {
  const place = locate(text);
  if (!place) return { fields: new Map(), body: text };
  if (place.end === undefined) throw new CrewError("its front matter has no closing --- line");
  if (place.end > FRONT_MATTER_LIMIT) throw new CrewError("its front matter is over 64 KiB");
  // The opening line is blanked and kept, so that errors give the file's own line numbers.
  const yaml = text.slice(0, place.end).replace("---", "").replace(/\r\n?/g, "\n");
  const document = parseDocument(quotePlainText(yaml), { schema: "failsafe", logLevel: "error" });
  const [error] = document.errors;
  if (error) throw new CrewError(`its front matter is not valid YAML: ${error.message.split(/:?\n/)[0]}`);
  const value: unknown = document.toJS() || {};
  if (typeof value !== "object" || Array.isArray(value)) {
    throw new CrewError("its front matter is not made of `key: value` lines");
  }
  const fields = new Map<string, unknown>();
  for (const [written, field] of Object.entries(value as object)) {
    const key = written.toLowerCase().replace(/[\s_-]/g, "");
    if (fields.has(key)) throw new CrewError(`its front matter gives ${written} twice`);
    fields.set(key, field);
  }
  return { fields, body: text.slice(place.body) };
}

/** The status line's value, for a file that cannot be parsed. */
export function writtenStatus(text: string): string | undefined {
  return STATUS_LINE.exec(text.slice(0, locate(text)?.end))?.[3];
}

/** Changes the status and no other byte. */
export function withStatus(content: Buffer, status: string): Buffer {
  const text = content.toString("latin1");
  const newline = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const line = `status: ${status}${newline}`;
  const place = locate(text);
  if (!place) return Buffer.from(text.replace(/^(\xEF\xBB\xBF)?/, `$1---${newline}${line}---${newline}`), "latin1");
  const yaml = text.slice(place.start, place.end);
  const changed = STATUS_LINE.test(yaml)
    ? yaml.replace(STATUS_LINE, (whole: string, key: string, gap: string, old: string, at: number) => {
        const beforeComment = old === "" && yaml[at + whole.length] === "#";
        return `${key}${gap || " "}${status}${beforeComment ? " " : ""}`;
      })
    : line + yaml;
  return Buffer.from(text.slice(0, place.start) + changed + text.slice(place.start + yaml.length), "latin1");
}
