import type { Action } from "../../domain/action.ts";
import { because } from "../../domain/reason.ts";
import type { GateResult, Round } from "../../domain/round.ts";
import { checkoutOf, commitOf, type Run } from "../../domain/run.ts";
import { gatesMessage } from "../../text/send-back.ts";
import { missingProgram } from "../../text/trial.ts";
import { change, withLastRound } from "../changes.ts";
import type { Situation } from "../situation.ts";
import { stop } from "../transitions.ts";
import { addsFailure } from "./difference.ts";
import { failRound, startJob } from "./round.ts";
import { gatesOf } from "./team.ts";

/** Stands among a round's gates for the checkout or the install, when that failed and no gate ran. */
export const INSTALL_STEP = "(install)";

/** How shells and task runners say that what they were to run is not there. Several of them then exit with 1 or 2. */
const NOT_THERE = new RegExp(
  [
    "^(?:\\S*/)?(?:ba|da|z)?sh: (?:line )?(?:\\d+: )?(?:exec: )?\\S+: (?:command )?not found$",
    "^\\S*make(?:\\[\\d+\\])?: \\*\\*\\* (?:.* Error 12[67]|No rule to make target '[^']*'\\. +Stop\\.)$",
    "^npm (?:ERR!|error) Missing script: .*",
    "^.*ERR_PNPM_NO_SCRIPT.*",
    "^error: (?:no such command|Failed to spawn): .*",
    "^\\S*python[\\d.]*: No module named .*",
  ].join("|"),
  "m",
);

/** The words that show that a gate which failed never got to check anything. */
export function whyGateCannotRun(exitCode: number | undefined, output: string): string | undefined {
  if (exitCode === 0) return undefined;
  if (exitCode === undefined) return "it never ran";
  const tail = output.trimEnd().split("\n").slice(-12).join("\n");
  const said = NOT_THERE.exec(tail)?.[0].trim().slice(0, 200);
  if (exitCode !== 126 && exitCode !== 127) return said;
  return `exit code ${exitCode}: ${said ?? (tail.split("\n").at(-1)?.slice(0, 200) || "no output")}`;
}

function describeBroken(run: Run, gate: GateResult): string {
  const { name, command, cannotRun } = gate;
  if (name === INSTALL_STEP) {
    return `the gates cannot run, because \`${command}\` failed (${cannotRun}), here and on the base. Mend \`install\` in .crew.yaml`;
  }
  const install = `Install ${missingProgram(gate) ?? "what it lacks"} where crew runs, or correct or drop the gate in .crew.yaml or gates.repositories`;
  const remedy = checkoutOf(run).base?.settings.install
    ? install
    : `${install}. The repository has no install step, so if that is a dependency, set \`install\` in .crew.yaml`;
  return `the gate ${name} cannot run, here or on the base (${cannotRun}), so nothing was pushed. ${remedy}`;
}

/** Another run that is working out the results of this one's base. */
export function whoTriesBase(run: Run, runs: readonly Run[]): Run | undefined {
  const placeOf = (each: Run): string => `${each.host} ${checkoutOf(each).repository} ${checkoutOf(each).base?.commit}`;
  return runs.find(
    (other) =>
      other.name !== run.name &&
      other.attempt.jobs.some(({ kind }) => kind === "base-gates") &&
      placeOf(other) === placeOf(run),
  );
}

/** All the gates run there, since one may need what an earlier one builds. */
function tryBase({ run, world }: Situation, round: Round, gates: Record<string, string>): Action[] {
  const other = whoTriesBase(run, world.runs);
  if (other === undefined) return startJob(run, "base-gates", gates);
  const reason = because(
    "job",
    `round ${round.number}: waiting for ${other.ticket.identifier} to try the gates on the base`,
  );
  return run.state.reason.message === reason.message ? [] : change({ reason });
}

/** Whether a later commit has added to a failure that the agent has been shown. The same commit adds nothing. */
function hasGrown(run: Run, round: Round, { name, difference }: GateResult): boolean {
  const shown = run.attempt.checking.rounds.filter(({ outcome }) => outcome === "failed");
  if (difference === undefined || shown.some((each) => commitOf(run, each) === commitOf(run, round))) return false;
  const before = shown.flatMap(({ gates = [] }) => gates.filter((gate) => gate.name === name));
  return addsFailure(
    difference,
    before.flatMap((gate) => gate.difference?.onlyHere ?? []),
  );
}

/** Undefined once the gates stand in the commit's way no more. */
export function checkGates(situation: Situation, round: Round): Action[] | undefined {
  const { run, policy } = situation;
  const gates = gatesOf(run, policy.config);
  if (round.gates === undefined) return Object.keys(gates).length === 0 ? undefined : startJob(run, "gates", gates);
  const { baseGates } = checkoutOf(run);
  const failing = round.gates.filter(({ passed }) => !passed);
  const broken = failing.find(({ name, cannotRun }) => cannotRun && baseGates[name]?.cannotRun);
  if (broken) {
    const changes = { ...withLastRound(run, { outcome: "failed" }), baseGates: {}, setUpBroken: true };
    return change({ ...changes, ...stop(run, "broken-set-up", describeBroken(run, broken)) });
  }
  if (failing.some(({ name }) => baseGates[name] === undefined)) return tryBase(situation, round, gates);

  const isInherited = ({ name, cannotRun }: GateResult): boolean => !cannotRun && baseGates[name]?.fails === true;
  const isFirstShowing = (gate: GateResult): boolean => isInherited(gate) && !baseGates[gate.name]?.shown;
  const blocking = failing.filter((gate) => !isInherited(gate) || isFirstShowing(gate) || hasGrown(run, round, gate));
  if (blocking.length === 0) return undefined;
  const what = `${blocking.map(({ name }) => name).join(" and ")} failed`;
  return failRound(situation, what, gatesMessage(blocking, isInherited), !blocking.every(isFirstShowing));
}
