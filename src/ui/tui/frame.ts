import { UNDER_WAY } from "../../app/run-view.ts";
import type { CrewView } from "../../app/view.ts";
import { oneLine } from "../../os/text.ts";
import { dollars, plural } from "../../text/units.ts";
import { standingNotices } from "../terminal/board.ts";
import { type Style, styled } from "../terminal/style.ts";
import { truncate } from "../terminal/table.ts";
import { widthOf } from "../terminal/width.ts";
import { paragraph } from "../terminal/wrap.ts";
import { LAYOUTS } from "./pages.ts";
import { PAGES, type Prompt, type Scene, selectedRun } from "./scene.ts";

const MAX_NOTICE_LINES = 4;
const MAX_TYPED_LINES = 4;
const SMALL_HEIGHT = 24;

/** As many of the parts as fit, in order. */
function fitting(parts: readonly string[], width: number): string {
  return parts.reduce((line, part) => (widthOf(`${line}  ${part}`) <= width ? `${line}  ${part}` : line));
}

function header({ runs, queue }: CrewView, width: number): string {
  const needy = runs.filter(({ needsPerson }) => needsPerson).length;
  const counts: [number, string, Style | undefined][] = [
    [needy, needy === 1 ? "needs you" : "need you", "yellow"],
    [runs.filter(({ state }) => UNDER_WAY.includes(state)).length, "under way", "blue"],
    [runs.filter(({ state }) => state === "in-review").length, "in review", "green"],
    [queue.length, "not started", undefined],
  ];
  const cost = runs.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0);
  const parts = counts.flatMap(([number, words, style]) => (number > 0 ? styled(style, `${number} ${words}`) : []));
  return fitting([styled("bold", "groundcrew"), ...parts, ...(cost > 0 ? [dollars(cost)] : [])], width);
}

function noticeLines(view: CrewView, width: number): string[] {
  const notices = [...standingNotices(view), ...view.problems];
  const lines = notices.flatMap((notice) => paragraph(oneLine(notice), { style: "yellow", width }));
  if (lines.length <= MAX_NOTICE_LINES) return lines;
  return [...lines.slice(0, MAX_NOTICE_LINES - 1), styled("dim", "… the events have the rest")];
}

/** What each key does, or false where it does not apply. */
function hints(keys: Record<string, string | false>, width: number): string {
  const parts = Object.entries(keys).flatMap(([key, does]) =>
    does ? `${styled("bold", key)} ${styled("dim", does)}` : [],
  );
  // The way out is the last, and is never the one to be dropped.
  const last = parts.pop() ?? "";
  return `${fitting(parts, width - widthOf(last) - 2)}  ${last}`;
}

function keyLine(scene: Scene, width: number): string {
  const run = ["runs", "run"].includes(scene.page) ? selectedRun(scene) : undefined;
  const next = PAGES[(PAGES.indexOf(scene.page) + 1) % PAGES.length] ?? "";
  const isOnOffer = run?.state === "awaiting-approval";
  const keys = {
    "↑↓": !isOnOffer && (scene.page === "runs" ? "select" : "scroll"),
    a: isOnOffer && "approve",
    x: isOnOffer && "reject",
    enter: run !== undefined && "attach",
    s: run !== undefined && "send",
    r: run?.canResume === true && "resume",
    p: run?.canResume === false && "pause",
    tab: next === "run" ? "details" : next,
    q: "quit",
  } as const;
  return hints(keys, width);
}

function promptLines(prompt: Prompt, width: number): string[] {
  const { ticket, changedFiles } = prompt.run;
  if (prompt.kind === "approve") {
    const outcome = prompt.run.outcome === "passed" ? "" : `${prompt.run.outcome}. `;
    const question = `${outcome}Approve ${ticket} at ${prompt.commit.slice(0, 7)} (${plural(changedFiles.length, "file")}) and push it?`;
    return [...paragraph(question, { style: "yellow", width }), hints({ y: "approve", n: "cancel" }, width)];
  }
  const label = prompt.kind === "send" ? `Message for ${ticket}` : `What should ${ticket} change?`;
  const typed = paragraph(`> ${prompt.text.slice(-MAX_TYPED_LINES * width)}█`, { width }).slice(-MAX_TYPED_LINES);
  const keys = hints({ enter: prompt.kind, esc: "cancel" }, width);
  return [styled("yellow", truncate(oneLine(label), width)), ...typed, keys];
}

function footer(scene: Scene, width: number): string[] {
  const { prompt, outcome } = scene;
  const said = outcome ? paragraph(oneLine(outcome.text), { style: outcome.failed ? "red" : "green", width }) : [];
  return [...said.slice(0, 3), ...(prompt ? promptLines(prompt, width) : [keyLine(scene, width)])];
}

/** Exactly `height` lines. */
export function frame(scene: Scene, { width, height }: { width: number; height: number }): string[] {
  const top = [header(scene.view, width), ...noticeLines(scene.view, width), ""];
  const bottom = [...(height > SMALL_HEIGHT ? [""] : []), ...footer(scene, width)];
  const room = Math.max(0, height - top.length - bottom.length);
  const body = LAYOUTS[scene.page](scene, width, room);
  return [...top, ...Array.from({ length: room }, (_, row) => body[row] ?? ""), ...bottom].slice(-height);
}
