import type { WorkFacts } from "../../app/work-facts.ts";
import type { CiState } from "../../domain/checkout.ts";
import { isAtLeast } from "../../domain/round.ts";
import { plural } from "../../text/units.ts";
import type { Style } from "./style.ts";

export type Phrase = [text: string, style?: Style];

const GATES: Record<WorkFacts["gates"], Phrase> = {
  passed: ["gates passed", "green"],
  failed: ["gates failed", "red"],
  none: ["no gates", "yellow"],
  "not run": ["gates not run", "yellow"],
};

const CI: Record<CiState, Phrase> = {
  green: ["CI green", "green"],
  red: ["CI red", "red"],
  pending: ["CI pending", "yellow"],
  unknown: ["CI unknown", "yellow"],
  none: ["no CI", "dim"],
};

export function describeSize({ files, added, removed }: Pick<WorkFacts, "files" | "added" | "removed">): string {
  return plural(files, "file") + (added === undefined ? "" : ` +${added} -${removed}`);
}

function findingsPhrase({ findings }: WorkFacts): Phrase {
  if (findings === undefined) return ["not reviewed", "dim"];
  const [worst] = findings;
  if (worst === undefined) return ["no findings", "green"];
  const count = findings.filter((severity) => severity === worst).length;
  const text = `${plural(findings.length, "finding")} (${count === findings.length ? "" : `${count} `}${worst})`;
  return [text, isAtLeast(worst, "major") ? "red" : "yellow"];
}

function overlapPhrases({ overlaps, moreOverlaps }: WorkFacts): Phrase[] {
  if (overlaps.length === 0) return [["no overlaps", "dim"]];
  const named = (conflicts: boolean): string[] =>
    overlaps.flatMap(({ ticket, conflict }) => ((conflict === true) === conflicts ? ticket : []));
  const others = [...named(false), ...(moreOverlaps > 0 ? [`${moreOverlaps} more`] : [])];
  const phrases: Phrase[] = [];
  if (named(true).length > 0) phrases.push([`conflicts with ${named(true).join(", ")}`, "red"]);
  if (others.length > 0) phrases.push([`overlaps ${others.join(", ")}`, "yellow"]);
  return phrases;
}

export function workPhrases(work: WorkFacts): Phrase[] {
  const ci: Phrase = work.ci ? CI[work.ci] : ["CI not run", "dim"];
  return [[describeSize(work)], GATES[work.gates], ci, findingsPhrase(work), ...overlapPhrases(work)];
}
