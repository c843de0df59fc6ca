import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { ACTORS, EVENT_TYPES, SEVERITIES } from "../../../../domain/event.ts";
import { PRIORITIES } from "../../../../domain/journal-filter.ts";
import { Entries } from "../parts/entries.tsx";
import { Choice, filledIn } from "../parts/fields.tsx";
import { Heading } from "../parts/states.tsx";

const TYPING_MS = 300;
const TYPES = [...new Set(EVENT_TYPES.flatMap((type) => [type.replace(/\..*/, ".*"), type]))].sort();
const TEXT_FILTERS = [
  { name: "ticket", label: "Ticket", placeholder: "Any" },
  { name: "run", label: "Run", placeholder: "Any" },
  { name: "since", label: "Since", placeholder: "12h, 7d, date" },
  { name: "until", label: "Until", placeholder: "Now" },
];

export function JournalPage({ journalled }: { journalled: number }): JSX.Element {
  const [query, setQuery] = useState("");
  const timer = useRef<number>();
  function filterSoon(event: Event): void {
    const form = event.currentTarget as HTMLFormElement;
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => setQuery(new URLSearchParams(filledIn(form)).toString()), TYPING_MS);
  }
  return (
    <div class="page">
      <form onInput={filterSoon} onReset={filterSoon} onSubmit={(event) => event.preventDefault()}>
        <Heading title="Journal">
          {query !== "" && <button type="reset">Clear filters</button>}
          <input type="search" name="grep" aria-label="Search the journal" placeholder="Search the journal" />
        </Heading>
        <div class="filters">
          <Choice label="Type" name="type" options={TYPES} blank="Any" />
          <Choice label="Leave out" name="excludeType" options={TYPES} blank="Nothing" />
          <Choice label="Severity" name="severity" options={SEVERITIES} blank="Any" />
          <Choice label="Actor" name="actor" options={ACTORS} blank="Any" />
          <Choice label="Priority" name="priority" options={PRIORITIES} blank="Any" />
          {TEXT_FILTERS.map(({ label, ...field }) => (
            <label key={label} class="field">
              <span>{label}</span>
              <input {...field} autocomplete="off" />
            </label>
          ))}
        </div>
      </form>
      <Entries query={query} journalled={journalled} />
    </div>
  );
}
