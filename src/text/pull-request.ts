import { describeFinding, type Round } from "../domain/round.ts";
import { commitOf, type Run } from "../domain/run.ts";
import { costOf, tokensUsed } from "../domain/usage.ts";
import { caveatsOf } from "./caveats.ts";
import { differenceParts } from "./difference.ts";
import { fenced } from "./fence.ts";

const MAX_TITLE = 250;

function code(text: string): string {
  return `\`${text.replace(/[`|\s]+/g, " ")}\``;
}

function warnings(run: Run, round: Round): string[] {
  const kind = round.outcome === "unverified" ? "WARNING" : "NOTE";
  const caveats = caveatsOf(run, round);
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

export function pullRequestText(run: Run, round: Round): { title: string; body: string } {
  const { identifier, title, url } = run.ticket;
  const { criteria = [] } = run.attempt.checking;
  const body = [
    ...warnings(run, round),
    `Ticket: ${/^https?:/.test(url) ? `[${identifier}](${url})` : identifier}`,
    "## Summary",
    fenced(run.attempt.summary || title, 17_000),
    ...(criteria.length > 0
      ? ["## Acceptance criteria", fenced(criteria.map((criterion) => `- ${criterion}`).join("\n"))]
      : []),
    `## Checks of ${commitOf(run, round).slice(0, 7)}, round ${round.number}`,
    gateTable(round),
    ...differenceSections(round),
    ...verdictSections(round),
    "## Usage",
    usageLine(run),
  ];
  return { title: `${identifier}: ${title}`.replace(/\s+/g, " ").slice(0, MAX_TITLE), body: body.join("\n\n") };
}
