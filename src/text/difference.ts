import type { GateResult } from "../domain/round.ts";

const LINES_IN_CAVEAT = 3;
const MAX_CAVEAT_LENGTH = 300;

/** How a gate's failure differs from its failure on the base, as headings with their lines. */
export function differenceParts({ difference }: Pick<GateResult, "difference">): [string, string][] {
  const parts: [string, string][] = [
    ["Only with this change", difference?.onlyHere.join("\n") ?? ""],
    ["Only on the base", difference?.onlyOnBase.join("\n") ?? ""],
  ];
  return parts.filter(([, lines]) => lines !== "");
}

export function differenceCaveat({ name, difference }: GateResult): string[] {
  const lines = difference?.onlyHere ?? [];
  if (lines.length === 0) return [];
  const first = lines.slice(0, LINES_IN_CAVEAT).join(" | ");
  const more = lines.length > LINES_IN_CAVEAT || first.length > MAX_CAVEAT_LENGTH ? " …" : "";
  return [`${name} fails differently with this change, which adds: ${first.slice(0, MAX_CAVEAT_LENGTH)}${more}`];
}
