import type { Action } from "../../model/action.ts";
import { isAtLeast, type JobKind, JUDGE_ROLES, type Round } from "../../model/round.ts";
import type { Run } from "../../model/run.ts";
import { nextMessage } from "../messages.ts";
import { type Rule, type Situation, withSlot } from "../situation.ts";
import { change } from "../transitions.ts";
import { askPerson, lastRoundWith, sendBack, withChecking } from "./changes.ts";
import { handOver } from "./hand-over.ts";
import { findingsMessage, gatesMessage, uncommittedMessage } from "./send-back.ts";
import { gatesOf, roleOf } from "./team.ts";

export const MOST_MISFIRES = 2;
const MOST_REMINDERS = 2;
const MOST_VOID_ROUNDS = 5;
const ROUNDS_KEPT = 20;

function startJob(run: Run, kind: JobKind, gates?: Record<string, string>): Action[] {
  return run.jobs.some((job) => job.kind === kind) ? [] : [{ type: "start-job", kind, gates }];
}

/** Sends the work back, or asks for a person when that was the last round. */
function fail({ run, world, policy }: Situation, what: string, message: string, counts: boolean): Action[] {
  const { checking } = run;
  const limit = checking.request.rounds ?? policy.config.team.maxRounds;
  const roundsUsed = checking.roundsUsed + (counts ? 1 : 0);
  const rounds = lastRoundWith(run, { outcome: "failed" });
  if (counts && roundsUsed >= limit) {
    return change(
      askPerson(run, `${what} after ${limit} round${limit === 1 ? "" : "s"}, so nothing was pushed`, { rounds }),
    );
  }
  const baseGates = Object.fromEntries(
    Object.entries(checking.baseGates).map(([name, gate]) => [name, { ...gate, shown: true }]),
  );
  return change(sendBack(run, `sent back: ${what}`, message, { rounds, roundsUsed, baseGates }, world.now));
}

function checkGates(situation: Situation, round: Round): Action[] | undefined {
  const { run, policy } = situation;
  const gates = gatesOf(run, policy.config);
  if (round.gates === undefined) return Object.keys(gates).length === 0 ? undefined : startJob(run, "gates", gates);
  const { baseGates } = run.checking;
  const failing = round.gates.filter(({ passed }) => !passed);
  const untried = failing.filter(({ name }) => baseGates[name] === undefined);
  if (untried.length > 0)
    return startJob(run, "base-gates", Object.fromEntries(untried.map(({ name, command }) => [name, command])));

  const blocking = failing.filter(({ name }) => !(baseGates[name]?.fails && baseGates[name].shown));
  if (blocking.length === 0) return undefined;
  const what = `${blocking.map(({ name }) => name).join(" and ")} failed`;
  return fail(
    situation,
    what,
    gatesMessage(blocking, baseGates),
    blocking.some(({ name }) => !baseGates[name]?.fails),
  );
}

function checkVerdicts(situation: Situation, round: Round): Action[] | undefined {
  const { run, policy } = situation;
  const { config } = policy;
  const owed = JUDGE_ROLES.filter(
    (role) => roleOf(role, run.checking.request, config) && !round.verdicts.some((verdict) => verdict.role === role),
  );
  for (const role of owed) {
    const misfires = run.checking.misfires[role] ?? [];
    if (misfires.length >= MOST_MISFIRES)
      return change(askPerson(run, `the ${role} gave no verdict: ${misfires.at(-1)}`));
  }
  if (owed.length > 0) return owed.flatMap((role) => startJob(run, role));

  const serious = round.verdicts
    .map((verdict) => ({
      ...verdict,
      findings: verdict.findings.filter(({ severity }) => isAtLeast(severity, config.team.fixThreshold)),
    }))
    .filter(({ findings }) => findings.length > 0);
  if (serious.length === 0) return undefined;
  return fail(
    situation,
    `the ${serious.map(({ role }) => role).join(" and the ")} found faults`,
    findingsMessage(serious),
    true,
  );
}

function beginRound({ run, world }: Situation, commit: string): Action[] {
  const { rounds } = run.checking;
  const earlier = rounds.map((round): Round => ({ ...round, outcome: round.outcome ?? "void" }));
  if (earlier.filter(({ outcome, at }) => outcome === "void" && at >= run.since).length >= MOST_VOID_ROUNDS) {
    const why = `the branch got a new commit during each of ${MOST_VOID_ROUNDS} rounds, as it does when a gate commits`;
    return change(askPerson(run, why));
  }
  const round = { number: (rounds.at(-1)?.number ?? 0) + 1, commit, at: world.now, verdicts: [] };
  const begun = withChecking(run, { rounds: [...earlier, round].slice(-ROUNDS_KEPT), misfires: {}, reminders: 0 });
  return change(begun);
}

/** Takes a finished turn through inspection, gates and verdicts to delivery, one step a pass. */
export const verify: Rule = (situation) => {
  const { run, world } = situation;
  const { inspection, rounds, reminders } = run.checking;
  const round = rounds.at(-1);
  if (run.state === "in-review" || run.state === "awaiting-approval") {
    // A verdict belongs to one commit.
    return run.head === round?.commit
      ? []
      : withSlot(situation, { state: "verifying", reason: "the branch has a new commit" });
  }
  if (run.state !== "verifying" || nextMessage(run) !== undefined) return [];
  if (inspection === undefined || inspection.commit !== run.head) return [{ type: "inspect" }];
  if (inspection.uncommitted.length > 0) {
    if (reminders >= MOST_REMINDERS)
      return change(askPerson(run, "the agent keeps leaving work uncommitted, so nothing was pushed"));
    const message = uncommittedMessage(inspection.uncommitted);
    return change(sendBack(run, "sent back: uncommitted work", message, { reminders: reminders + 1 }, world.now));
  }
  if (run.change?.files.length === 0) return change(askPerson(run, "the agent finished without changing anything"));
  if (round?.commit !== inspection.commit || round.outcome === "failed")
    return beginRound(situation, inspection.commit);
  if (round.outcome === "passed") return handOver(situation, round.commit);
  return (
    checkGates(situation, round) ??
    checkVerdicts(situation, round) ??
    change(withChecking(run, { rounds: lastRoundWith(run, { outcome: "passed" }) }))
  );
};
