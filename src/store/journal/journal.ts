import { CrewError, explain } from "../../domain/errors.ts";
import type { CrewEvent, Journal, JournalEntry } from "../../domain/event.ts";
import { queryEntries } from "./query.ts";
import { journalDir } from "./segments.ts";
import { type TimedEvent, writeEvents } from "./writer.ts";

const BATCH_EVENTS = 500;
/** How many events wait in memory while the journal cannot be written. */
const BACKLOG_EVENTS = 10_000;

type Redact = (text: string) => string;

/** A copy, so that what the caller does with the payload afterwards changes nothing. */
function redactPayload(payload: Record<string, unknown>, redact: Redact): Record<string, unknown> {
  try {
    const json = JSON.stringify(payload, (_, value) =>
      value instanceof Error || typeof value === "bigint" ? explain(value) : value,
    );
    return JSON.parse(json, (_, value) => {
      if (typeof value === "string") return redact(value);
      if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([name, field]) => [redact(name), field]));
    });
  } catch (error) {
    return { unrecorded: redact(explain(error)) };
  }
}

function stamp({ type, severity, actor, ticket, run, summary, payload }: CrewEvent, redact: Redact): TimedEvent {
  return {
    time: new Date().toISOString(),
    type,
    severity,
    actor,
    ticket,
    run,
    summary: redact(summary),
    payload: payload && redactPayload(payload, redact),
  };
}

/** Touches no file until something is appended or read. Events that could not be written are tried again. */
export function openJournal(stateDir: string, { redact }: { redact: Redact }): Journal {
  const pending: TimedEvent[] = [];
  let writing: Promise<void> | undefined;
  let failure: { cause: unknown } | undefined;

  async function drain(): Promise<void> {
    // Lets the events of one turn of the event loop share a write.
    await new Promise(setImmediate);
    try {
      while (pending.length > 0) {
        const batch = pending.slice(0, BATCH_EVENTS);
        await writeEvents(stateDir, batch);
        pending.splice(0, batch.length);
      }
      failure = undefined;
    } catch (cause) {
      failure = { cause };
      pending.splice(BACKLOG_EVENTS);
    }
    writing = undefined;
  }

  function write(): Promise<void> {
    writing ??= drain();
    return writing;
  }

  return {
    append(event): void {
      pending.push(stamp(event, redact));
      void write();
    },
    async flush(): Promise<void> {
      if (pending.length > 0) await write();
      if (failure === undefined) return;
      throw new CrewError(`Could not write to the journal: ${explain(failure.cause)}`, {
        remedy: `Check that ${journalDir(stateDir)} is writable and that its disk has room.`,
        cause: failure.cause,
      });
    },
    async recent(count, filter = {}): Promise<JournalEntry[]> {
      await writing;
      return queryEntries(stateDir, filter, count);
    },
  };
}
