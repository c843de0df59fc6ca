import type { Reply } from "../domain/checkout.ts";
import { describeFinding, type Round } from "../domain/round.ts";
import { commitOf, deliveryOf, type Run } from "../domain/run.ts";
import { costOf, tokensUsed } from "../domain/usage.ts";
import { CI_UNKNOWN, caveatsOf } from "./caveats.ts";
import { differenceParts } from "./difference.ts";
import { fenced } from "./fence.ts";

const MAX_SUMMARY = 17_000;
const MAX_REPLY = 5000;

/** Makes an agent's Markdown fit to post. */
export type Postable = (markdown: string, longest: number) => string;

function code(text: string): string {
  return `\`${text.replace(/[`|\s]+/g, " ")}\``;
}

function warnings(run: Run, round: Round): string[] {
  const kind = round.outcome === "unverified" ? "WARNING" : "NOTE";
  const caveats = caveatsOf(run, round).filter((caveat) => caveat !== CI_UNKNOWN);
  return caveats.length === 0 ? [] : [`> [!${kind}]\n${fenced(caveats.join("\n")).replace(/^/gm, "> ")}`];
}

function gateTable({ gates = [] }: Round): string {
  if (gates.length === 0) return "The repository has no gates, so none ran.";
  const rows = gates.map(
    ({ name, command, passed, ending }) =>
      `| ${code(name)} | ${code(command)} | ${passed ? "passed" : `failed (${ending})`} |`,
  );
  return ["| Gate | Command | Result |", "| --- | --- | --- |", ...rows].join("\n");
}

function differenceSections({ gates = [] }: Round): string[] {
  return gates.flatMap((gate) =>
    differenceParts(gate).flatMap(([heading, lines]) => [
      `${heading}, ${code(gate.name)} prints:`,
      fenced(lines, 7000),
    ]),
  );
}

function verdictSections({ verdicts }: Round): string[] {
  return verdicts.flatMap(({ role, summary, findings }) => [
    `### The ${role}: ${findings.length === 0 ? "no findings" : `${findings.length} left open`}`,
    ...(summary === "" && findings.length === 0
      ? []
      : [fenced([summary, ...findings.map(describeFinding)].join("\n").trim(), 12_000)]),
  ]);
}

function usageLine(run: Run): string {
  const tokens = tokensUsed(run.usage);
  const cost = costOf(run.usage);
  const used = tokens === 0 ? "no tokens reported" : `${tokens.toLocaleString("en")} tokens`;
  return `Agent ${code(run.attempt.agent)}; ${used}${cost === undefined ? "" : `, $${cost.toFixed(2)}`}.`;
}

export function pullRequestBody(run: Run, round: Round, postable: Postable): string {
  const { identifier, title, url } = run.ticket;
  const { criteria = [] } = run.attempt.checking;
  const summary = postable(deliveryOf(run).description ?? (run.attempt.summary || title), MAX_SUMMARY);
  const body = [
    ...warnings(run, round),
    `Ticket: ${/^https?:/.test(url) ? `[${identifier}](${url})` : identifier}`,
    // A template brings its own headings.
    ...(/^#{1,6} /.test(summary) ? [] : ["## Summary"]),
    summary,
    ...(criteria.length > 0
      ? ["## Acceptance criteria", postable(criteria.map((criterion) => `- ${criterion}`).join("\n"), MAX_SUMMARY)]
      : []),
    `## Checks of ${commitOf(run, round).slice(0, 7)}, round ${round.number}`,
    gateTable(round),
    ...differenceSections(round),
    ...verdictSections(round),
    "## Usage",
    usageLine(run),
  ];
  return body.join("\n\n");
}

/** It is posted under the user's own login, so it says who wrote it. */
export function replyText({ thread, url, answer = "", from, commit }: Reply, postable: Postable): string {
  const outcome = commit === from ? "made no commit" : `pushed ${commit}`;
  return [
    thread === undefined && `In reply to ${url}:`,
    postable(answer, MAX_REPLY),
    answer === "" ? `crew's agent read this, and ${outcome}.` : `<sub>From crew's agent, which ${outcome}.</sub>`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
