import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { RankedEntry } from "../../../../domain/journal-filter.ts";
import { runLink } from "../route.ts";
import { useResource } from "../use-resource.ts";
import { Empty, Loaded } from "./states.tsx";
import { Badge, moment, type Tone, Words } from "./text.tsx";

const PAGE_LINES = 100;
const SEVERITY_TONES: Record<string, Tone> = { info: "calm", warning: "warn", error: "bad" };

function EntryBody({ sequence }: { sequence: number }): JSX.Element {
  return (
    <div class="entry-body">
      <Loaded resource={useResource<RankedEntry>(`/api/journal/${sequence}`)}>
        {({ run, ticket, time, severity, actor, payload: { prompt, ...payload } = {} }) => (
          <>
            <p class="muted">
              Entry {sequence} · {severity} · by {actor} · {time}
              {run && " · "}
              {run && <a href={runLink(run)}>Open {ticket}</a>}
            </p>
            {typeof prompt === "string" && <pre class="wrapped">{prompt}</pre>}
            {Object.keys(payload).length > 0 && <pre class="wrapped">{JSON.stringify(payload, null, 2)}</pre>}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Entry({ entry }: { entry: RankedEntry }): JSX.Element {
  const [open, setOpen] = useState(false);
  const { severity, priority } = entry;
  return (
    <details class="entry" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="caption">
        <i class={`dot ${SEVERITY_TONES[severity]}`} role="img" aria-label={severity} />
        <time dateTime={entry.time}>{moment(entry.time)}</time>
        <span class="entry-ticket">{entry.ticket}</span>
        <span class="entry-type">{entry.type}</span>
        <span class="entry-summary">
          {priority !== "normal" && <Badge tone="checking">{priority}</Badge>}
          <Words text={entry.summary} />
        </span>
        <span class="entry-actor">{entry.actor}</span>
      </summary>
      {open && <EntryBody sequence={entry.sequence} />}
    </details>
  );
}

/** The entries that match, newest first, kept current as the journal grows. */
export function Entries({ query, journalled }: { query: string; journalled: number }): JSX.Element {
  const [lines, setLines] = useState(PAGE_LINES);
  const resource = useResource<RankedEntry[]>(`/api/journal?lines=${lines}&${query}`, { version: journalled });
  const nothing = query === "" ? "The journal is empty" : "No entry matches";
  return (
    <Loaded resource={resource}>
      {(entries) =>
        entries.length === 0 ? (
          <Empty icon="search" title={nothing} text="Every decision and effect of the crew is written down here." />
        ) : (
          <div class="panel rows">
            {entries.map((entry) => (
              <Entry key={entry.sequence} entry={entry} />
            ))}
            {entries.length >= lines && (
              <button type="button" class="more" onClick={() => setLines(lines + PAGE_LINES)}>
                Show older entries
              </button>
            )}
          </div>
        )
      }
    </Loaded>
  );
}
