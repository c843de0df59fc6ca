import type { CrewView, QueuedView, RunView } from "../../app/view.ts";
import { destinationOf, explainDenial } from "../../domain/denial.ts";
import { inert, oneLine } from "../../os/text.ts";
import { withCommands } from "../../text/remedies.ts";
import { age, dollars, duration } from "../../text/units.ts";
import { STATE_STYLES, styled } from "./style.ts";
import { type Cell, headings, table, truncate } from "./table.ts";
import { widthOf } from "./width.ts";
import { outputWidth, paragraph, wrappedTable } from "./wrap.ts";

const MAX_DENIALS_EXPLAINED = 5;
const LONG_QUEUE = 10;
const STALE_QUEUE_MS = 180_000;

/** Why the run is in its state, in a few words. */
export function runNote(run: RunView, now = Date.now()): string {
  const wait = run.retryAt === undefined ? 0 : Date.parse(run.retryAt) - now;
  const due = wait > 0 ? ` (next try in ${duration(wait)})` : "";
  return (run.question ?? run.reason) + due;
}

export function caveatLines({ caveats = [] }: { caveats?: readonly string[] }): string[] {
  return caveats.flatMap((caveat) => paragraph(caveat, { indent: 2, style: "yellow" }));
}

export function overlapNotes({ overlaps }: RunView): string[] {
  return overlaps.map(({ ticket, files, conflict }) => {
    const more = files.length > 3 ? ` and ${files.length - 3} more` : "";
    const verdict = conflict === undefined ? "" : conflict ? "; they would conflict" : "; they merge cleanly";
    return `changes ${files.slice(0, 3).join(", ")}${more}, as ${ticket} does${verdict}`;
  });
}

/** Each host with its count. The latest also have their cause and remedy. */
export function deniedNote({ deniedHosts }: RunView): string {
  const notes = deniedHosts.toReversed().map((denial, index) => {
    const { why, remedy } = explainDenial(denial);
    const counted = `${destinationOf(denial)} (${denial.count})`;
    return index < MAX_DENIALS_EXPLAINED ? `${counted}: ${why}; ${remedy}` : counted;
  });
  return notes.join(". ");
}

/** What the run waits for, unless a row of `shownQueue` says it. */
export function waitNote({ waitingFor, ticket }: RunView, shownQueue: readonly QueuedView[] = []): string {
  return waitingFor && !shownQueue.some((queued) => queued.ticket === ticket) ? withCommands(waitingFor, ticket) : "";
}

/** All that there is to say under a run's row. */
export function runNotes(run: RunView, shownQueue: readonly QueuedView[]): string[] {
  return [
    ...run.caveats,
    runNote(run),
    run.ci === "red" || run.ci === "pending" ? `CI is ${run.ci}` : "",
    waitNote(run, shownQueue),
    ...overlapNotes(run),
    run.deniedHosts.length === 0 ? "" : `denied: ${deniedNote(run)}`,
    run.lostMessage === undefined ? "" : "a message was not delivered",
  ].filter(Boolean);
}

const COLUMNS: Record<string, (run: RunView) => Cell> = {
  TICKET: (run) => run.ticket,
  STATE: (run) => ({ text: run.state, style: STATE_STYLES[run.state] }),
  FOR: (run) => age(run.since),
  AGENT: (run) => truncate(oneLine(run.host === "local" ? run.model : `${run.model}@${run.host}`), 18),
  ROUND: (run) => (run.round === 0 ? "" : String(run.round)),
  COST: (run) => (run.costUsd === undefined ? "" : dollars(run.costUsd)),
  ACTIVE: (run) => (run.lastActivityAt === undefined ? "" : age(run.lastActivityAt)),
  TITLE: (run) => run.title,
};

/** In the order in which a narrow terminal loses them. */
const SPARE_COLUMNS = ["ACTIVE", "ROUND", "AGENT", "COST", "FOR"];

/** A heading, then a line for each run. A column that no run has a value for, or that does not fit, is left out. */
export function runTable(runs: readonly RunView[], width: number, without: readonly string[] = []): string[] {
  const columns = Object.entries(COLUMNS).filter(
    ([name, cell]) => !without.includes(name) && runs.some((run) => cell(run) !== ""),
  );
  const rows = runs.map((run) => columns.map(([, cell]) => cell(run)));
  const lines = table([headings(...columns.map(([name]) => name)), ...rows], width);
  const spare = SPARE_COLUMNS.find((name) => !without.includes(name));
  const fits = lines.every((line) => widthOf(inert(line)) <= width);
  return fits || spare === undefined ? lines : runTable(runs, width, [...without, spare]);
}

function runLines(runs: readonly RunView[], shownQueue: readonly QueuedView[]): string[] {
  if (runs.length === 0) return ["No runs."];
  const [heading = "", ...lines] = runTable(runs, outputWidth(), ["ACTIVE"]);
  // Reasons go under their run, whole: a cut one would lose its remedy.
  const notes = (run: RunView): string[] =>
    runNotes(run, shownQueue).flatMap((note) =>
      paragraph(note, { indent: 2, style: run.caveats.includes(note) ? "yellow" : "dim" }),
    );
  return [heading, ...runs.flatMap((run, index) => [lines[index] ?? "", ...notes(run)])];
}

export function queueRows(queue: readonly QueuedView[]): Cell[][] {
  return queue.map(({ ticket, held, reason }) => [ticket, held ? { text: "held", style: "yellow" } : "queued", reason]);
}

/** The first few, in order, with room kept for those that need a person. */
export function headOfQueue(queue: readonly QueuedView[], most: number): QueuedView[] {
  const held = queue.filter((each) => each.held);
  const others = queue.filter((each) => !each.held);
  const heldCount = Math.max(Math.ceil(most / 2), most - others.length);
  const kept = new Set([...held.slice(0, heldCount), ...others].slice(0, most));
  return queue.filter((each) => kept.has(each));
}

export function queueHeading({ queueAsOf }: CrewView): string {
  const stale = queueAsOf !== undefined && Date.now() - Date.parse(queueAsOf) > STALE_QUEUE_MS;
  return stale ? `Not started, as of ${age(queueAsOf)} ago` : "Not started";
}

function queueLines(view: CrewView, shown: readonly QueuedView[]): string[] {
  const { queue } = view;
  if (queue.length === 0) return [];
  const heldIn = (tickets: readonly QueuedView[]): number => tickets.filter(({ held }) => held).length;
  const [more, held] = [queue.length - shown.length, heldIn(queue) - heldIn(shown)];
  const rest = `and ${more} more${held > 0 ? `, ${held} of them held` : ""}; \`crew status --all\` lists them`;
  const lines = wrappedTable(queueRows(shown));
  return ["", styled("bold", queueHeading(view)), ...lines, ...(more > 0 ? [styled("dim", rest)] : [])];
}

/** Why nothing may be moving. */
export function standingNotices({ launchesHeld, watching }: Pick<CrewView, "launchesHeld" | "watching">): string[] {
  return [
    ...(launchesHeld ? ["Launches are on hold; `crew resume` releases them."] : []),
    ...(watching === false ? ["No crew is watching; `crew run --watch` starts one."] : []),
  ];
}

/** After an empty line, if there are any. */
export function noticeLines(notices: readonly string[]): string[] {
  return notices.length === 0 ? [] : ["", ...notices.flatMap((notice) => paragraph(notice, { style: "yellow" }))];
}

export function renderBoard(view: CrewView, { all = false }: { all?: boolean } = {}): string {
  const notices = noticeLines([...view.problems, ...standingNotices(view)]);
  const shown = all || view.queue.length <= LONG_QUEUE + 2 ? view.queue : headOfQueue(view.queue, LONG_QUEUE);
  return [...runLines(view.runs, shown), ...queueLines(view, shown), ...notices].join("\n");
}
