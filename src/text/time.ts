import { badInput } from "../domain/errors.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const AGE = /^(?:\d+(?:\.\d+)?[smhdw])+$/;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(z|[+-]\d\d:\d\d)?)?$/;

function parseAge(text: string): number {
  const parts = [...text.matchAll(/([\d.]+)(\w)/g)];
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? Number.NaN), 0);
}

function parseTimestamp(text: string): number {
  const [, date, time = "00:00", zone = ""] = TIMESTAMP.exec(text) ?? [];
  // Date.parse would take 30 February for a day in March.
  if (date === undefined || !new Date(date).toJSON()?.startsWith(date)) return Number.NaN;
  return Date.parse(`${date}T${time}${zone.toUpperCase()}`);
}

/** Epoch milliseconds for an age (`30m`, `1h30m`, `7d`) or an RFC 3339 time. Without an offset, a time is local. */
export function parseTime(text: string, now: number = Date.now()): number {
  const plain = text.trim().toLowerCase();
  // A capital M could as well mean months.
  const isAge = AGE.test(plain) && !text.includes("M");
  const time = new Date(isAge ? now - parseAge(plain) : parseTimestamp(plain)).getTime();
  if (!Number.isNaN(time)) return time;
  throw badInput(
    `"${text}" is not a time`,
    "Give an age such as 30m, 12h or 7d, or an RFC 3339 time such as 2026-03-01T09:00:00Z.",
  );
}
