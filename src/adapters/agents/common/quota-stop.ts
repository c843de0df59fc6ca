import type { Activity } from "../../../domain/agent.ts";
import { clip } from "./closing-message.ts";
import { amount, type Fields, fields } from "./json.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const UNITS: Readonly<Record<string, number>> = { d: DAY, h: 60 * MINUTE, m: MINUTE, s: 1000 };
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CLOCK_TIME =
  /(?:resets?|try again)(?: at| on)? (?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,?(?: \d{4},?)?(?: at)? )?(\d{1,2})(?::(\d\d))?\s?([ap])m(?: \(([\w/+-]+)\))?/i;

export const OUT_OF_QUOTA =
  /(hit|reached|exceeded|exhausted) your [\w -]{0,30}(limit|quota)|(usage|weekly|session|hour) limit (reached|exceeded)|usage_limit_(reached|exceeded)|quota (exceeded|exhausted)|out of (extra )?usage/i;

/** What a clock in the zone shows at an instant, as if that were UTC. */
function wallClock(instant: number, timeZone: string | undefined): number {
  try {
    return Date.parse(`${new Date(instant).toLocaleString("sv", { timeZone }).replace(" ", "T")}Z`);
  } catch {
    return wallClock(instant, undefined);
  }
}

/** The reset time in a message that was shown at `shownAt`: "resets 3pm (Europe/Paris)", "try again in 2 hours". */
function resetTimeIn(message: string, shownAt: number): number | undefined {
  const wait = /(?:resets?|try again) (?:in|after) ((?:\d+ ?[dhms][a-z]*,? ?(?:and )?)+)/i.exec(message)?.[1];
  if (wait !== undefined) {
    const parts = [...wait.toLowerCase().matchAll(/(\d+) ?([dhms])/g)];
    return parts.reduce((time, [, count, unit = ""]) => time + Number(count) * (UNITS[unit] ?? 0), shownAt);
  }
  const [found, monthName = "", day, hour, minute = "0", half = "", zone] = CLOCK_TIME.exec(message) ?? [];
  if (found === undefined) return undefined;
  const now = wallClock(shownAt, zone);
  const reset = new Date(now);
  const month = MONTHS.indexOf(monthName.toLowerCase());
  if (month >= 0) reset.setUTCMonth(month, Number(day));
  reset.setUTCHours((Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0), Number(minute), 0, 0);
  if (month >= 0 && reset.getTime() < now - DAY) reset.setUTCFullYear(reset.getUTCFullYear() + 1);
  // Seconds are not shown, so the current minute is still today's.
  if (month < 0 && reset.getTime() < now - MINUTE) reset.setUTCDate(reset.getUTCDate() + 1);
  const guess = shownAt + reset.getTime() - now;
  return Math.floor((guess + reset.getTime() - wallClock(guess, zone)) / 1000) * 1000;
}

/** The latest reset among the used-up windows of an agent's `rate_limits`. */
function exhaustedUntil(rateLimits: Fields, shownAt: number): number | undefined {
  const resets = Object.values(rateLimits)
    .map(fields)
    .filter((window) => amount(window.used_percentage ?? window.used_percent) >= 100)
    .map((window) => amount(window.resets_at) * 1000)
    .filter((time) => time > shownAt);
  return resets.length > 0 ? Math.max(...resets) : undefined;
}

export function quotaStop(message: string, shownAt: number, rateLimits: Fields = {}): Activity {
  const resetsAt = exhaustedUntil(rateLimits, shownAt) ?? resetTimeIn(message, shownAt);
  // No quota lasts longer than a month, and the agent could have written this.
  return {
    kind: "out-of-quota",
    resetsAt: resetsAt !== undefined && resetsAt < shownAt + 32 * DAY ? resetsAt : undefined,
  };
}

export function failedTurn(message: string, shownAt: number, rateLimits?: Fields): Activity {
  return OUT_OF_QUOTA.test(message)
    ? quotaStop(message, shownAt, rateLimits)
    : { kind: "errored", message: clip(message) };
}
