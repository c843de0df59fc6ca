import { badInput } from "../../domain/errors.ts";
import { ACTORS, EVENT_TYPES, SEVERITIES } from "../../domain/event.ts";
import { type JournalFilter, PRIORITIES } from "../../domain/journal-filter.ts";

/** Each string may hold several values with commas between. */
type Values = string | readonly string[];

/** A filter as it is typed on a command line or sent in a query string. */
export interface FilterText {
  ticket?: string;
  run?: string;
  type?: Values;
  excludeType?: Values;
  severity?: Values;
  actor?: Values;
  priority?: Values;
  since?: string;
  until?: string;
  grep?: string;
}

/** A family, such as `agent` or `agent.*`, stands for all of its members. */
function parseValues(what: string, values: Values | undefined, allowed: readonly string[]): string[] | undefined {
  if (values === undefined || (typeof values !== "string" && values.length === 0)) return undefined;
  const words = [values].flat().flatMap((value) => value.split(","));
  return words.flatMap((word) => {
    const name = word.trim().toLowerCase().replace(/\.\*$/, "");
    const found = allowed.filter((known) => known === name || known.startsWith(`${name}.`));
    if (found.length > 0) return found;
    throw badInput(`Unknown ${what} "${word}"`, `Use one of: ${allowed.join(", ")}.`);
  });
}

export function parseFilter(text: FilterText, parseTime: (text: string) => number): JournalFilter {
  const [since, until] = [text.since, text.until].map((time) => (time === undefined ? undefined : parseTime(time)));
  if (since !== undefined && until !== undefined && since > until) {
    throw badInput(`since (${text.since}) is later than until (${text.until})`, "Swap them.");
  }
  return {
    ticket: text.ticket?.trim(),
    run: text.run?.trim(),
    types: parseValues("type", text.type, EVENT_TYPES),
    excludedTypes: parseValues("type", text.excludeType, EVENT_TYPES),
    severities: parseValues("severity", text.severity, SEVERITIES),
    actors: parseValues("actor", text.actor, ACTORS),
    priorities: parseValues("priority", text.priority, PRIORITIES),
    since,
    until,
    grep: text.grep,
  };
}

export function parseWholeNumber(what: string, text: string): number {
  if (/^\d{1,15}$/.test(text.trim())) return Number(text);
  throw badInput(`${what} must be a whole number, not "${text}"`);
}
