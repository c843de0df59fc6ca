import type { CrewView, RunView } from "../../engine/view.ts";
import { inert } from "../../os/text.ts";
import { STATE_STYLES, styled } from "./style.ts";
import { headings, table } from "./table.ts";
import { age, duration } from "./units.ts";

/** Why the run is in its state, in a few words. */
export function runNote(run: RunView, now = Date.now()): string {
  const wait = run.retryAt === undefined ? 0 : Date.parse(run.retryAt) - now;
  const due = wait > 0 ? ` (next try in ${duration(wait)})` : "";
  return (run.question ?? run.reason) + due;
}

export function deniedNote({ deniedHosts }: RunView): string {
  return deniedHosts.map(({ host, port, count }) => `${host}${port === 443 ? "" : `:${port}`} (${count})`).join(", ");
}

export function overlapNotes({ overlaps }: RunView): string[] {
  return overlaps.map(({ ticket, files, conflict }) => {
    const more = files.length > 3 ? ` and ${files.length - 3} more` : "";
    const verdict = conflict === undefined ? "" : conflict ? "; they would conflict" : "; they merge cleanly";
    return `changes ${files.slice(0, 3).join(", ")}${more}, as ${ticket} does${verdict}`;
  });
}

function runLines(runs: readonly RunView[]): string[] {
  if (runs.length === 0) return ["No runs."];
  const rows = runs.map((run) => [
    run.ticket,
    { text: run.state, style: STATE_STYLES[run.state] },
    age(run.since),
    run.host === "local" ? run.model : `${run.model}@${run.host}`,
    run.title,
  ]);
  const [heading = "", ...lines] = table(
    [headings("TICKET", "STATE", "FOR", "AGENT", "TITLE"), ...rows],
    process.stdout.columns,
  );
  // Reasons go under their run, whole: a cut one would lose its remedy.
  const notes = (run: RunView): string[] => [
    runNote(run),
    ...overlapNotes(run),
    run.deniedHosts.length === 0 ? "" : `denied: ${deniedNote(run)}; \`crew allow <host>\` lets one through`,
    run.messages.some(({ state }) => state === "undelivered") ? "a message was not delivered" : "",
  ];
  return [
    heading,
    ...runs.flatMap((run, index) => [
      lines[index] ?? "",
      ...notes(run).flatMap((note) => (note === "" ? [] : styled("dim", inert(note).replace(/^/gm, "  ")))),
    ]),
  ];
}

export function queueLines({ queue, queueAsOf }: CrewView): string[] {
  if (queue.length === 0) return [];
  const stale = queueAsOf !== undefined && Date.now() - Date.parse(queueAsOf) > 180_000;
  const rows = queue.map(({ ticket, held, reason }) => [
    ticket,
    held ? ({ text: "held", style: "yellow" } as const) : "queued",
    reason,
  ]);
  return ["", styled("bold", stale ? `Not started, as of ${age(queueAsOf)} ago` : "Not started"), ...table(rows)];
}

export function renderBoard(view: CrewView): string {
  const hold = view.launchesHeld ? ["Launches are on hold; `crew resume` releases them."] : [];
  const notices = [...hold, ...view.problems].map((problem) => styled("yellow", inert(problem)));
  return [...runLines(view.runs), ...queueLines(view), ...(notices.length > 0 ? ["", ...notices] : [])].join("\n");
}
