import { BASE_INSTALL, lacksTests } from "../domain/gates.ts";
import { isCleared, type Round } from "../domain/round.ts";
import { checkoutOf, commitOf, type Run } from "../domain/run.ts";
import { differenceCaveat } from "./difference.ts";
import { describeObjections } from "./objections.ts";
import { plural } from "./units.ts";

const GATE_SOURCES = /^(\.crew\.yaml|package\.json|pyproject\.toml|Makefile|CMakeLists\.txt|\.github\/workflows\/.*)$/;
const MAX_FILES_NAMED = 10;

export const CI_UNKNOWN = "CI is unknown: the pull request's checks cannot be read, or ended without a result";

/** The checks of the work that is on offer: the branch's tip once that is cleared, else what was last delivered. */
export function standingRound(run: Run): Round | undefined {
  const { head, delivery } = checkoutOf(run);
  const isOnOffer = (round: Round): boolean => [head, delivery.delivered].includes(commitOf(run, round));
  return run.attempt.checking.rounds.findLast((round) => isCleared(round) && isOnOffer(round));
}

/** What whoever takes the work must know, most serious first. Every place that shows the run shows these. */
export function caveatsOf(run: Run, round = standingRound(run)): string[] {
  if (round === undefined) return [];
  const names = (round.gates ?? []).map(({ name }) => name);
  const failing = (round.gates ?? []).filter(({ passed }) => !passed).map(({ name }) => name);
  const fails = `${failing.join(" and ")} ${failing.length === 1 ? "fails" : "fail"}`;
  const { base, change, delivery } = checkoutOf(run);
  const { overruled, mergedWithout } = delivery;
  const sources = (change?.files ?? []).filter((file) => GATE_SOURCES.test(file)).slice(0, MAX_FILES_NAMED);
  const open = round.verdicts.filter(({ findings }) => findings.length > 0);
  return [
    failing.length > 0 && `unverified: ${fails} here, and on ${base?.branch ?? "the base"} too`,
    mergedWithout !== undefined &&
      `the pull request was merged without the later work up to ${mergedWithout.slice(0, 7)}, which is kept`,
    ...(round.gates ?? []).flatMap(differenceCaveat),
    round.outcome === "no gates" && "no gates: the repository has none, so no test or build ran",
    lacksTests(names) && `no tests: the repository has no gate for them, only ${names.join(", ")}`,
    names.includes(BASE_INSTALL) &&
      "the install fails without the build secrets, so what it builds was checked as on the base, without this change",
    delivery.ci === "unknown" && CI_UNKNOWN,
    overruled.length > 0 && `a person overruled this: ${describeObjections(overruled)}`,
    sources.length > 0 && `this changes files that can define checks: ${sources.join(", ")}`,
    ...open.map(({ role, findings }) => `the ${role} left ${plural(findings.length, "finding")} open`),
  ].filter((caveat) => caveat !== false);
}
