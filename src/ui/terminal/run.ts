import type { RunView } from "../../app/view.ts";
import { describeFinding, type GateResult } from "../../domain/round.ts";
import { lastLines, oneLine } from "../../os/text.ts";
import { differenceParts } from "../../text/difference.ts";
import { describeKept } from "../../text/kept-files.ts";
import { age, spent } from "../../text/units.ts";
import { deniedNote, overlapNotes, runNote, waitNote } from "./board.ts";
import { STATE_STYLES } from "./style.ts";
import type { Cell } from "./table.ts";
import { paragraph, wrappedTable } from "./wrap.ts";

/** A heading and the text under it. */
type Block = [string, string];

function block(heading: string, text: string | undefined): Block[] {
  return text ? [[heading, text]] : [];
}

function failureLines(gate: GateResult): string[] {
  const indented = (text: string): string => text.replace(/^/gm, "  ");
  const parts = differenceParts(gate).map(([heading, lines]) => `${heading}:\n${indented(lines)}`);
  return [lastLines(gate.output, 15), ...parts].filter(Boolean).map(indented);
}

function roundBlock(
  { number, commit, outcome, gates = [], verdicts }: RunView["rounds"][number],
  latest: boolean,
): Block[] {
  const lines = [
    ...gates.flatMap((gate) =>
      gate.passed
        ? `${gate.name}: passed`
        : [`${gate.name}: failed (${gate.ending})`, ...(latest ? failureLines(gate) : [])],
    ),
    ...verdicts.flatMap(({ role, summary, findings }) => [
      `${role}: ${summary}`,
      ...findings.map((finding) => `  ${describeFinding(finding)}`),
    ]),
  ];
  return block(
    `Round ${number}, ${commit.slice(0, 7)}: ${outcome ?? "under way"}`,
    lines.join("\n") || (outcome ? "no gate or reviewer ran" : "no result yet"),
  );
}

export function renderRun(run: RunView, width?: number): string {
  const { ports, lastFailure, removal } = run;
  const facts: [string, Cell | undefined][] = [
    ...run.caveats.map((text): [string, Cell] => ["Caveat", { text, style: "yellow" }]),
    ["State", { text: `${run.state} for ${age(run.since)}`, style: STATE_STYLES[run.state] }],
    ["Why", run.question !== undefined || run.reason === run.pullRequest ? undefined : runNote(run)],
    ["Waits", waitNote(run)],
    ["Agent", run.host === "local" ? run.model : `${run.model} on ${run.host}`],
    ["Ticket", run.url],
    ["Branch", run.branch && `${run.branch} in ${run.repository}${run.head ? `, at ${run.head.slice(0, 7)}` : ""}`],
    ["Pull request", run.pullRequest],
    ["CI", run.ci],
    ["Not passed on", run.unheard.length > 0 ? `comments by ${run.unheard.join(", ")}` : undefined],
    ["Worktree", run.worktree],
    ["Ports", run.worktree && `${ports.first}-${ports.first + ports.count - 1}`],
    ["Last active", run.lastActivityAt && `${age(run.lastActivityAt)} ago`],
    ["Usage", run.tokens > 0 ? spent(run) : undefined],
    ["Denied", deniedNote(run)],
  ];
  const exit = lastFailure?.exitCode === undefined ? "" : ` (exit code ${lastFailure.exitCode})`;
  const blocks = [
    ...block("Question", run.question),
    ...block("Acceptance criteria", run.criteria?.map((criterion) => `- ${criterion}`).join("\n")),
    ...block("Overlaps", overlapNotes(run).join("\n")),
    ...run.rounds.flatMap((round) => roundBlock(round, round.number === run.round)),
    ...block("The agent's summary", run.summary),
    ...run.messages.flatMap(({ from, state, text }) => block(oneLine(`Message from ${from}, ${state}`), text)),
    ...block(`Last failure${exit}`, lastFailure && (lastFailure.output || "(no output)")),
    ...block("Saved work", removal?.saved.map(({ what, ref, restore }) => `${what}: ${ref}\n  ${restore}`).join("\n")),
    ...block("Ignored files that were not kept", removal?.notKept),
    ...block("Kept files", removal && describeKept(removal).join("\n")),
  ];
  return [
    ...paragraph(oneLine(`${run.ticket} ${run.title}`), { style: "bold", width }),
    ...wrappedTable(
      facts.flatMap(([name, value]) => (value ? [[{ text: name, style: "dim" } as const, value]] : [])),
      width,
    ),
    ...blocks.flatMap(([heading, text]) => [
      "",
      ...paragraph(heading, { style: "bold", width }),
      ...paragraph(text, { indent: 2, width }),
    ]),
  ].join("\n");
}
