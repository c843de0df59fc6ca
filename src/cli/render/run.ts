import type { RunView } from "../../engine/view.ts";
import { inert, oneLine } from "../../os/text.ts";
import { deniedNote, runNote } from "./board.ts";
import { STATE_STYLES, styled } from "./style.ts";
import { type Cell, table } from "./table.ts";
import { age, count, dollars } from "./units.ts";

function block(heading: string, text: string | undefined): string[] {
  return text ? ["", styled("bold", heading), inert(text).replace(/^/gm, "  ")] : [];
}

export function renderRun(run: RunView): string {
  const { ports, lastFailure, removal } = run;
  const facts: [string, Cell | undefined][] = [
    ["State", { text: `${run.state} for ${age(run.since)}`, style: STATE_STYLES[run.state] }],
    ["Why", run.question === undefined ? runNote(run) : run.reason],
    ["Agent", `${run.model} on ${run.host}`],
    ["Ticket", run.url],
    ["Branch", run.branch && `${run.branch} in ${run.repository}${run.head ? `, at ${run.head.slice(0, 7)}` : ""}`],
    ["Worktree", run.worktree],
    ["Ports", run.worktree && `${ports.first}-${ports.first + ports.count - 1}`],
    ["Last active", run.lastActivityAt && `${age(run.lastActivityAt)} ago`],
    ["Usage", run.tokens > 0 ? `${count(run.tokens)} tokens, ${dollars(run.costUsd)}` : undefined],
    ["Denied", deniedNote(run)],
  ];
  const exit = lastFailure?.exitCode === undefined ? "" : ` (exit code ${lastFailure.exitCode})`;
  return [
    styled("bold", oneLine(`${run.ticket} ${run.title}`)),
    ...table(facts.flatMap(([name, value]) => (value ? [[{ text: name, style: "dim" } as const, value]] : []))),
    ...block("Question", run.question),
    ...block("The agent's summary", run.summary),
    ...run.messages.flatMap(({ from, state, text }) => block(oneLine(`Message from ${from}, ${state}`), text)),
    ...block(`Last failure${exit}`, lastFailure && (lastFailure.output || "(no output)")),
    ...block("Saved work", removal?.saved.map(({ what, ref, restore }) => `${what}: ${ref}\n  ${restore}`).join("\n")),
    ...block("Kept files", removal?.keptFiles.join("\n")),
  ].join("\n");
}
