import { once } from "node:events";
import type { RankedEntry } from "../../../../domain/journal-filter.ts";
import { oneLine } from "../../../../os/text.ts";
import { escapeControls, toJson } from "../../../terminal/output.ts";

/** Waits for a slow reader, so that a long listing does not pile up in memory. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

export async function toYaml(value: unknown): Promise<string> {
  const { stringify } = (await import("yaml")).default;
  return escapeControls(stringify(value, { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", lineWidth: 0 }));
}

function localTime(time: string): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.slice(0, 19).replace("T", " ") ?? oneLine(time);
}

export function toTextLine(entry: RankedEntry): string {
  const mark = entry.priority === "normal" ? "" : `[${entry.priority}] `;
  const columns = [
    String(entry.sequence).padStart(6),
    localTime(entry.time),
    oneLine(entry.severity).padEnd(7),
    oneLine(entry.actor).padEnd(6),
    oneLine(entry.type).padEnd(19),
    oneLine(entry.ticket ?? entry.run ?? "-").padEnd(8),
    oneLine(mark + entry.summary),
  ];
  return columns.join("  ");
}

export function toFields({ payload, ...fields }: RankedEntry): string {
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name.padEnd(10)}${oneLine(String(value))}\n`);
  return lines.join("") + (payload === undefined ? "" : `${"payload".padEnd(10)}${toJson(payload, 2)}\n`);
}
