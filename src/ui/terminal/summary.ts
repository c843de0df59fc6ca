import type { Summary, SummaryRun } from "../../app/summary.ts";
import { oneLine } from "../../os/text.ts";
import { dollars, plural, spent } from "../../text/units.ts";
import { caveatLines, noticeLines, standingNotices } from "./board.ts";
import { inboxLines } from "./inbox.ts";
import { STATE_STYLES, styled } from "./style.ts";
import { table } from "./table.ts";
import { outputWidth, paragraph } from "./wrap.ts";

function section(heading: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ["", styled("bold", heading), ...lines];
}

function runLines(runs: readonly SummaryRun[], note: (run: SummaryRun) => string[]): string[] {
  const priced = runs.some(({ costUsd }) => costUsd !== undefined);
  const rows = runs.map(({ ticket, state, merged, costUsd, title }) => [
    ticket,
    merged ? ({ text: "merged", style: "green" } as const) : { text: state, style: STATE_STYLES[state] },
    ...(priced ? [dollars(costUsd)] : []),
    title,
  ]);
  const heads = table(rows, outputWidth());
  return runs.flatMap((run, index) => [heads[index] ?? "", ...caveatLines(run), ...note(run)]);
}

function why({ reason }: SummaryRun): string[] {
  return reason === "" ? [] : paragraph(reason, { indent: 2, style: "dim" });
}

function whereItWent(run: SummaryRun): string[] {
  return run.pullRequest === undefined ? why(run) : [`  ${oneLine(run.pullRequest)}`];
}

function headline({ since, shipped, readyForReview, needsYou, stopped, underWay, queued }: Summary): string {
  const counts = [
    [shipped.length, "shipped"],
    [readyForReview.length, "ready for review"],
    [readyForReview.filter(({ outcome }) => outcome === "unverified").length, "of them unverified"],
    [needsYou.length, needsYou.length === 1 ? "needs you" : "need you"],
    [stopped.length, "stopped"],
    [underWay.length, "under way"],
    [queued, "queued"],
  ].filter(([number]) => number !== 0);
  const from = new Date(since);
  const time = `${from.toDateString().slice(0, 10)}, ${from.toTimeString().slice(0, 5)}`;
  return `Since ${time}: ${counts.map((count) => count.join(" ")).join(", ") || "nothing has happened"}.`;
}

export function renderSummary(summary: Summary): string {
  const { runs, tokens } = summary.spent;
  return [
    ...paragraph(headline(summary), { style: "bold" }),
    ...(tokens > 0 ? paragraph(`Spent by the ${plural(runs, "run")} that moved: ${spent(summary.spent)}.`) : []),
    ...section("Shipped", runLines(summary.shipped, whereItWent)),
    ...section("Ready for review", runLines(summary.readyForReview, whereItWent)),
    ...section("Needs you", inboxLines(summary.needsYou)),
    ...section("Stopped", runLines(summary.stopped, why)),
    ...section("Under way", runLines(summary.underWay, why)),
    ...noticeLines([...summary.problems, ...standingNotices(summary)]),
  ].join("\n");
}
