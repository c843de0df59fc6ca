import type { Difference } from "../../domain/round.ts";

const MAX_LINES = 20;
const MAX_LINE_LENGTH = 300;

const TELLS_OF_FAILURE = /fail|error|not ok|panic|assert|exception|warn|timed out|[✗✘✕✖×●]|^E {2}/i;
/** Lines that come with a passing test too, or that only frame other lines. */
const SAYS_NOTHING =
  /^(?:[✓✔√▶]|ok\b|PASS\b|\(pass\)|--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT|NAME) |# Subtest|at |duration_ms|type: |[#ℹ] (?:tests|suites|pass|duration_ms) |\d+\.\.\d+$|[^\p{L}\p{N}]*$)|\[ *\d+%\]|(?:\.\.\. ?ok|\bPASSED\b.*|\bPassed +[\d.]+ sec)$/u;

/** What changes from one run of the same failure to the next, or when a passing test or a line of code is added. */
const INCIDENTAL = new RegExp(
  [
    "\\d{4}-\\d\\d-\\d\\d[T ][\\d:._]+Z?",
    "[\\d.]+ ?(?:[mµn]?s|sec(?:ond)?s?|min|[kKMG]i?B|%)(?!\\w)",
    "\\b(?:0x[\\da-f]+|[\\da-f]{7,}(?:-[\\da-f]{4,})*)\\b",
    "/(?:tmp|T)/[^/\\s]+",
    "(?:\\b\\d+)?(?::\\d+)+|\\(\\d+(?:[,/]\\d+)?\\)|\\[\\d+/\\d+\\]",
    "^(?:not ok |# )?\\d+(?:/\\d+)?(?=[.)|│]| [|│-]| Test )|#\\d+",
    "\\b(?:line|pid|port|seed|out of|of|across|running|ran|collected)[ =]\\d+",
    "\\b\\d+ (?:pass(?:ed|ing)?|total|skipped|ignored|tests?|(?:source )?files?|assertions|expect)\\b",
    "\\.{2,}|-{2,}|={2,}",
  ].join("|"),
  "gi",
);

function essence(line: string): string {
  return line.replace(INCIDENTAL, "#").replace(/\s+/g, " ");
}

/** The lines of `from` that are left once each line of `other` has cancelled one that `keyOf` takes for the same. */
function without(from: readonly string[], other: readonly string[], keyOf = (line: string): string => line): string[] {
  const counts = new Map<string, number>();
  for (const key of other.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return from.filter((line) => {
    const key = keyOf(line);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}

function linesOf(output: string): string[] {
  const lines = output.split("\n").map((line) => line.trim().slice(0, MAX_LINE_LENGTH));
  return lines.filter((line) => !SAYS_NOTHING.test(line));
}

function only(from: readonly string[], other: readonly string[]): string[] {
  // Lines that are the very same cancel first, so that of several alike it is the new one that is left.
  const left = [...new Set(without(without(from, other), without(other, from), essence))];
  const failures = left.filter((line) => TELLS_OF_FAILURE.test(line));
  const shown = [...failures, ...left.filter((line) => !TELLS_OF_FAILURE.test(line))].slice(0, MAX_LINES);
  return left.length > MAX_LINES ? [...shown, `… and ${left.length - MAX_LINES} more`] : shown;
}

/** Compares what a gate printed as it failed on a commit and on the base, in any order. Failures are listed first. */
export function differenceOf(here: string, onBase: string): Difference {
  const [ours, theirs] = [linesOf(here), linesOf(onBase)];
  return { onlyHere: only(ours, theirs), onlyOnBase: only(theirs, ours) };
}

/** Whether the difference has a failure that an earlier one lacked. */
export function addsFailure({ onlyHere }: Difference, earlier: readonly string[]): boolean {
  return without(onlyHere, earlier, essence).some((line) => TELLS_OF_FAILURE.test(line));
}
