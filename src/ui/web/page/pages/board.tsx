import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { RunState } from "../../../../domain/state.ts";
import { needKey } from "../../changes.ts";
import type { BoardState, BoardStatus } from "../../protocol.ts";
import { useKeys } from "../keys.ts";
import { Growing } from "../parts/growing.tsx";
import { Icon } from "../parts/icon.tsx";
import { Empty, Heading, Notice } from "../parts/states.tsx";
import { Age, type Tone } from "../parts/text.tsx";
import { useAsking } from "../parts/toasts.tsx";
import { Card, type Item, Need } from "./cards.tsx";

const CARD_STEP = 20;

const PHASES = {
  Queued: { tone: "calm", empty: "No ticket is waiting" },
  Working: { tone: "busy", empty: "No agent is at work", state: "working" },
  Verifying: { tone: "checking", empty: "Nothing to check", state: "verifying" },
  Stopped: { tone: "warn", empty: "Nothing has stopped" },
  "In review": { tone: "good", empty: "Nothing to review", state: "in-review" },
  Done: { tone: "good", empty: "Nothing in the last week", state: "done" },
} as const;
type Phase = keyof typeof PHASES;

const PHASE_OF: Record<RunState, Phase> = {
  preparing: "Working",
  working: "Working",
  "needs-input": "Working",
  verifying: "Verifying",
  "awaiting-approval": "Verifying",
  waiting: "Stopped",
  paused: "Stopped",
  failed: "Stopped",
  "in-review": "In review",
  done: "Done",
};

function keyOf(item: Item): string {
  return "run" in item ? item.run : item.ticket;
}

function moveFocus(across: number, down: number): void {
  const columns = [...document.querySelectorAll(".column")]
    .map((column) => [...column.querySelectorAll<HTMLElement>(".card")])
    .filter((cards) => cards.length > 0);
  const focused = document.activeElement as HTMLElement;
  const column = columns.findIndex((cards) => cards.includes(focused));
  const cards = columns[column < 0 ? 0 : column + across] ?? [];
  const row = column < 0 ? 0 : (columns[column]?.indexOf(focused) ?? 0) + down;
  cards[Math.min(row, cards.length - 1)]?.focus();
}

function Column({ phase, items }: { phase: Phase; items: Item[] }): JSX.Element {
  const { tone, empty, state }: { tone: Tone; empty: string; state?: RunState } = PHASES[phase];
  return (
    <section class={`column ${items.length === 0 ? "vacant" : ""}`} aria-label={phase}>
      <h2 class="row">
        <i class={`dot ${tone}`} />
        {phase}
        <span class="count">{items.length}</span>
      </h2>
      <div class="cards">
        <Growing items={items} step={CARD_STEP}>
          {(item) => <Card key={keyOf(item)} item={item} columnState={state} />}
        </Growing>
        {items.length === 0 && <p class="none caption">{empty}</p>}
      </div>
    </section>
  );
}

export function Unwatched({ status }: { status: BoardStatus }): JSX.Element | null {
  const text = "No crew is watching, so nothing moves on by itself. `crew run --watch` starts one.";
  return status.watching ? null : <Notice tone="calm" text={text} />;
}

export function BoardPage({ board }: { board: BoardState }): JSX.Element {
  const { runs, finished, queue, status } = board;
  const [search, setSearch] = useState("");
  const { busy, ask } = useAsking();
  useKeys({ j: () => moveFocus(0, 1), k: () => moveFocus(0, -1), h: () => moveFocus(-1, 0), l: () => moveFocus(1, 0) });

  const words = search.toLowerCase().match(/\S+/g) ?? [];
  const isWanted = (item: Item): boolean => {
    const more = "run" in item ? `${item.model} ${item.repository} ${item.state}` : "";
    return words.every((word) => `${item.ticket} ${item.title} ${more}`.toLowerCase().includes(word));
  };
  const started = new Set(runs.map(({ ticket }) => ticket));
  // A run that waits for a slot is in the queue too, and gets one card.
  const all = [...runs, ...finished, ...queue.filter(({ ticket }) => !started.has(ticket))];
  const items = all.filter(isWanted);
  const found = new Set(items.map(({ ticket }) => ticket));
  const needs = board.needs.filter(({ ticket }) => words.length === 0 || found.has(ticket));
  const held = status.launchesHeld;

  return (
    <div class="board">
      <Heading title="Board">
        {status.queueAsOf && (
          <span class="muted wide-only">
            Tracker asked <Age time={status.queueAsOf} suffix=" ago" />
          </span>
        )}
        <input
          type="search"
          aria-label="Filter tickets"
          placeholder="Filter tickets"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <button type="button" disabled={busy} onClick={() => ask("/api/launches", { held: !held })}>
          <Icon name={held ? "play" : "pause"} />
          {held ? "Release launches" : "Hold launches"}
        </button>
      </Heading>
      <Unwatched status={status} />
      {held && <Notice tone="warn" text="Launches are on hold. Agents that are running go on." />}
      {status.problems.map((problem) => (
        <Notice key={problem} tone="bad" text={problem} />
      ))}
      {needs.length > 0 && (
        <section class="needs" aria-label="Needs you">
          <h2 class="row">
            Needs you <span class="count">{needs.length}</span>
          </h2>
          <div>
            <Growing items={needs} step={CARD_STEP}>
              {(need) => <Need key={needKey(need)} need={need} />}
            </Growing>
          </div>
        </section>
      )}
      {all.length === 0 ? (
        <Empty
          icon="board"
          title="No tickets yet"
          text="Give a ticket an agent label, such as `agent-any`, and it shows up here. Or write one now."
          link={{ href: "#/new", name: "Write a ticket" }}
        />
      ) : items.length === 0 ? (
        <Empty icon="search" title="No ticket matches" text="Try an identifier, a title, a model or a repository." />
      ) : (
        <div class="columns">
          {(Object.keys(PHASES) as Phase[]).map((phase) => (
            <Column
              key={phase}
              phase={phase}
              items={items.filter((item) => ("run" in item ? PHASE_OF[item.state] : "Queued") === phase)}
            />
          ))}
        </div>
      )}
    </div>
  );
}
