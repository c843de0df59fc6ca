import { BASE_INSTALL, SECOND_INSTALL } from "../../domain/gates.ts";
import type { RunPatch } from "../../domain/patch.ts";
import type { GateResult } from "../../domain/round.ts";
import { baseOf, lastRound } from "../../domain/run.ts";
import type { Base } from "../../domain/worktree.ts";
import { withLastRound } from "../../plan/changes.ts";
import { differenceOf } from "../../plan/rounds/difference.ts";
import { INSTALL_STEP } from "../../plan/rounds/gates.ts";
import { readGates, type StoredGates, storeGates } from "../../store/gate-results.ts";
import type { Crew } from "../crew.ts";
import type { RunHandle } from "../run-handle.ts";
import type { GateReading } from "./gate-steps.ts";

/** The gates of one base on one host. */
export interface BaseTrial {
  repository: string;
  host: string;
  base: Base;
  gates: Record<string, string>;
}

function keyOf({ config, buildSecrets }: Crew, { repository, host, base, gates }: BaseTrial): unknown {
  const { install, copy } = base.settings;
  const settings = [install, copy, gates, config.gates.timeoutMinutes, config.sandbox, Object.keys(buildSecrets)];
  return [repository, host, base.commit, settings];
}

/** Each run's checkout has a name of its own, which must not count as a difference. */
function comparable(readings: readonly GateReading[], run: string): StoredGates["gates"] {
  return readings.map(({ result: { name, passed, cannotRun, ending }, whole }) => ({
    name,
    passed,
    cannotRun: cannotRun !== undefined,
    output: passed ? "" : `${whole.replace(checkoutPaths(run), ".")}\nThe gate ended with: ${ending}`,
  }));
}

/** Matches the path of any of the run's clean checkouts. */
function checkoutPaths(run: string): RegExp {
  return new RegExp(`(?<![^\\s'"(=])[^\\s'"(=]*${run.replace(/\W/g, "\\$&")}(?:\\+|%2B)[a-z]+`, "g");
}

export function storeBase(crew: Crew, trial: BaseTrial, readings: readonly GateReading[], run: string): StoredGates {
  return storeGates(crew.stateDir, keyOf(crew, trial), comparable(readings, run));
}

export function trialOf({ run, checkout }: RunHandle, gates: Record<string, string>): BaseTrial {
  return { repository: checkout.repository, host: run.host, base: baseOf(run), gates };
}

/** Keeps the output of a round that failed until the base's is there to compare it with. */
export function storeRound({ crew, name }: RunHandle, readings: readonly GateReading[]): void {
  storeGates(crew.stateDir, name, comparable(readings, name));
}

/** The round's gates, with what the base says of those that fail. */
export function againstBase(handle: RunHandle, gates: readonly GateResult[], base: StoredGates): RunPatch {
  const { crew, run, checkout } = handle;
  const round = readGates(crew.stateDir, run.name);
  const baseGates = { ...checkout.baseGates };
  const compared = gates.map((gate) => {
    const { name } = gate;
    if (gate.passed) return gate;
    const there = base.gates.find((each) => each.name === name || each.name === INSTALL_STEP);
    // A gate that did not run there, as when the base does not install, excuses nothing.
    const fails = there?.passed === false && !there.cannotRun;
    if (fails && name === SECOND_INSTALL) return { ...gate, name: BASE_INSTALL, passed: true, output: "" };
    baseGates[name] = { fails, shown: baseGates[name]?.shown ?? false, cannotRun: there?.cannotRun };
    const output = round?.gates.find((each) => each.name === name)?.output ?? gate.output;
    return fails ? { ...gate, difference: differenceOf(output, there.output) } : gate;
  });
  return { ...withLastRound(run, { gates: compared }), baseGates };
}

/**
 * What the base's gates gave for any run. That a gate can run, or cannot, depends on the machine as it is now, so where
 * that is in question a run takes only what it has had before, or what was worked out since its round began.
 */
export function knownBase(
  handle: RunHandle,
  commands: Record<string, string>,
  gates: readonly GateResult[],
): StoredGates | undefined {
  const { crew, run, checkout } = handle;
  const base = readGates(crew.stateDir, keyOf(crew, trialOf(handle, commands)));
  if (base === undefined || base.at >= (lastRound(run)?.at ?? 0)) return base;
  const untried = gates.filter(({ name, passed }) => !passed && checkout.baseGates[name] === undefined);
  const isInDoubt = ({ name, cannotRun }: GateResult): boolean =>
    cannotRun !== undefined || base.gates.some((each) => each.cannotRun && [name, INSTALL_STEP].includes(each.name));
  return untried.some(isInDoubt) ? undefined : base;
}
