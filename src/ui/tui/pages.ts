import type { QueuedView, RunView } from "../../app/view.ts";
import type { EventType, JournalEntry } from "../../domain/event.ts";
import { oneLine } from "../../os/text.ts";
import { headOfQueue, queueHeading, queueRows, runNotes, runTable } from "../terminal/board.ts";
import { renderRun } from "../terminal/run.ts";
import { styled } from "../terminal/style.ts";
import { type Cell, table, truncate } from "../terminal/table.ts";
import { widthOf } from "../terminal/width.ts";
import { paragraph, wrappedTable } from "../terminal/wrap.ts";
import { type Page, type Scene, selectedRun } from "./scene.ts";

/** Draws a page in a space, and brings the scene's scroll within what there is. */
type Layout = (scene: Scene, width: number, height: number) => string[];

const EVENT_STYLES = { info: undefined, warning: "yellow", error: "red" } as const;
const NO_RUNS = "No runs. Give a ticket an agent label, or try `crew new <task>`.";
/** Left to the events' own page. */
const ROUTINE: readonly EventType[] = [
  "command.received",
  "ticket.claimed",
  "ticket.commented",
  "ticket.moved",
  "worktree.created",
  "worktree.imported",
  "agent.launched",
  "message.sent",
  "spare.made",
  "spare.used",
];
/** A line with the reason follows these at once. */
const PASSING_STATES = ["preparing", "verifying"];
const FEWEST_RUN_ROWS = 5;
const FEWEST_QUEUE_ROWS = 2;

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

function rule(title: string, width: number, aside = ""): string {
  const end = aside === "" ? "" : ` ${aside} ─`;
  const name = truncate(oneLine(title), Math.max(1, width - end.length - 4));
  const fill = "─".repeat(Math.max(0, width - widthOf(name) - end.length - 3));
  return `${styled("dim", "─")} ${styled("bold", name)} ${styled("dim", fill + end)}`;
}

function range(first: number, shown: number, total: number): string {
  return shown >= total ? "" : `${first + 1}-${first + shown} of ${total}`;
}

function eventRows(events: readonly JournalEntry[]): Cell[][] {
  return events.map(({ time, ticket, summary, severity }) => {
    const style = EVENT_STYLES[severity];
    const clock = { text: new Date(time).toTimeString().slice(0, 8), style: "dim" } as const;
    return [clock, ticket ?? "", style ? { text: summary, style } : summary];
  });
}

function runRows(scene: Scene, width: number, count: number): string[] {
  const { runs } = scene.view;
  const at = runs.findIndex(({ run }) => run === scene.selected);
  scene.scroll = clamp(clamp(scene.scroll, at - count + 1, at), 0, runs.length - count);
  const [heading, ...lines] = runTable(runs, width - 2);
  const marked = lines.map((line, index) => (index === at ? styled("bold", `❯ ${line}`) : `  ${line}`));
  return [`  ${heading}`, ...marked.slice(scene.scroll, scene.scroll + count)];
}

function noteLines(run: RunView, shownQueue: readonly QueuedView[], width: number): string[] {
  const summary = run.state === "awaiting-approval" && run.summary ? [run.summary] : [];
  const link = run.pullRequest !== undefined && !run.reason.includes(run.pullRequest) ? [run.pullRequest] : [];
  return [...runNotes(run, shownQueue), ...link, ...summary].flatMap((note) => paragraph(note, { indent: 2, width }));
}

/** The runs and the selected one's words come first; the queue and the events get what is left. */
const overview: Layout = (scene, width, height) => {
  const { view, events } = scene;
  const { runs, queue } = view;
  const run = selectedRun(scene);
  const top: string[] = [];
  const notes = run ? noteLines(run, headOfQueue(queue, FEWEST_QUEUE_ROWS), width) : [];
  const gap = runs.length + Math.max(2, notes.length) + 11 <= height ? [""] : [];
  if (run === undefined) top.push(...paragraph(NO_RUNS, { indent: 2, width }));
  else {
    const noteRoom = clamp(notes.length, 2, height - 2 - Math.min(runs.length, FEWEST_RUN_ROWS));
    const keptForRest = (queue.length > 0 ? 1 + Math.min(queue.length, FEWEST_QUEUE_ROWS) : 0) + 3;
    const count = Math.min(runs.length, Math.max(FEWEST_RUN_ROWS, height - 2 - noteRoom - keptForRest), height - 1);
    top.push(...runRows(scene, width, Math.max(1, count)));
    top.push(...gap, rule(`${run.ticket} ${run.title}`, width, range(scene.scroll, count, runs.length)));
    const cut = notes.length > noteRoom ? [styled("dim", "  … tab shows the rest")] : [];
    top.push(...[...notes, "", ""].slice(0, noteRoom - cut.length), ...cut);
  }
  const left = height - top.length - 2 * gap.length;
  const queueRoom = Math.min(queue.length, Math.max(Math.min(FEWEST_QUEUE_ROWS, left - 1), Math.floor((left - 2) / 2)));
  if (queueRoom > 0) {
    top.push(
      ...gap,
      rule(queueHeading(view), width, queueRoom < queue.length ? `${queueRoom} of ${queue.length}` : ""),
    );
    top.push(...table(queueRows(headOfQueue(queue, queueRoom)), width - 2).map((line) => `  ${line}`));
  }
  const recent = events
    .filter(({ type, summary }) => !ROUTINE.includes(type) && !PASSING_STATES.includes(summary))
    .slice(0, Math.max(0, height - top.length - gap.length - 1));
  if (recent.length === 0) return top;
  return [...top, ...gap, rule("Events", width), ...table(eventRows(recent), width - 2).map((line) => `  ${line}`)];
};

/** Only the items in sight are laid out, however many there are. */
function scrolled<T>(
  title: (scene: Scene) => string,
  itemsOf: (scene: Scene, width: number) => readonly T[],
  lay: (items: readonly T[], width: number) => string[],
): Layout {
  return (scene, width, height) => {
    const items = itemsOf(scene, width);
    const room = Math.max(1, height - 1);
    let last = Math.max(0, items.length - room);
    while (last < items.length - 1 && lay(items.slice(last), width).length > room) last++;
    scene.scroll = clamp(scene.scroll, 0, last);
    const lines = items.length === 0 ? ["None."] : lay(items.slice(scene.scroll, scene.scroll + room), width);
    return [rule(title(scene), width, last === 0 ? "" : `from ${scene.scroll + 1} of ${items.length}`), ...lines];
  };
}

export const LAYOUTS: Record<Page, Layout> = {
  runs: overview,
  run: scrolled(
    () => "Run",
    (scene, width) => {
      const run = selectedRun(scene);
      return run ? renderRun(run, width).split("\n") : [];
    },
    (lines) => [...lines],
  ),
  queue: scrolled(
    ({ view }) => queueHeading(view),
    ({ view }) => view.queue,
    (queue, width) => wrappedTable(queueRows(queue), width),
  ),
  events: scrolled(
    () => "Events",
    ({ events }) => events,
    (events, width) => wrappedTable(eventRows(events), width),
  ),
};
