import type { CiState } from "../domain/checkout.ts";
import { FINDING_SEVERITIES, type FindingSeverity } from "../domain/round.ts";
import type { RunView } from "./run-view.ts";

/** What a person weighs before reading a change. All of it is about the branch's tip, and none about an older commit. */
export interface WorkFacts extends Pick<RunView, "overlaps" | "moreOverlaps"> {
  files: number;
  /** Lines. Filled in by `withSizes`. */
  added?: number;
  removed?: number;
  gates: "passed" | "failed" | "none" | "not run";
  /** Undefined without a pull request. */
  ci: CiState | undefined;
  /** Their severities, most serious first. Undefined when no role has judged the commit. */
  findings: FindingSeverity[] | undefined;
}

function gatesOf(round: RunView["rounds"][number] | undefined): WorkFacts["gates"] {
  if (round?.outcome === "no gates") return "none";
  if (!round?.gates?.length || round.outcome === "void") return "not run";
  return round.gates.every(({ passed }) => passed) ? "passed" : "failed";
}

/** Undefined for a run that has changed nothing. */
export function workFactsOf({
  changedFiles,
  rounds,
  head,
  ci,
  overlaps,
  moreOverlaps,
}: RunView): WorkFacts | undefined {
  if (changedFiles.length === 0) return undefined;
  const round = rounds.findLast(({ commit }) => commit === head);
  const severities = round?.verdicts.flatMap(({ findings }) => findings.map(({ severity }) => severity)) ?? [];
  const findings = FINDING_SEVERITIES.toReversed().flatMap((one) => severities.filter((each) => each === one));
  const judged = round?.verdicts.length ? findings : undefined;
  return { files: changedFiles.length, gates: gatesOf(round), ci, findings: judged, overlaps, moreOverlaps };
}
