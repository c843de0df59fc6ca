import type { Action } from "../../domain/action.ts";
import { clearedAs, isAtLeast, isCleared, JUDGE_ROLES, type Round } from "../../domain/round.ts";
import { findingsMessage, uncommittedMessage } from "../../text/send-back.ts";
import { nextMessage } from "../messages.ts";
import { type Rule, type Situation, withSlot } from "../situation.ts";
import { change } from "../transitions.ts";
import { askPerson, lastRoundWith, sendBack, withChecking } from "./changes.ts";
import { checkGates } from "./gates.ts";
import { handOver } from "./hand-over.ts";
import { object } from "./objections.ts";
import { failRound, startJob } from "./round.ts";
import { roleOf } from "./team.ts";

export const MAX_MISFIRES = 2;
const MAX_REMINDERS = 2;
const MAX_VOID_ROUNDS = 5;
const ROUNDS_KEPT = 20;

function checkVerdicts(situation: Situation, round: Round): Action[] | undefined {
  const { run, policy } = situation;
  const { config } = policy;
  const owed = JUDGE_ROLES.filter(
    (role) => roleOf(role, run.checking.request, config) && !round.verdicts.some((verdict) => verdict.role === role),
  );
  for (const role of owed) {
    const misfires = run.checking.misfires[role] ?? [];
    if (misfires.length >= MAX_MISFIRES)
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
  return failRound(
    situation,
    `the ${serious.map(({ role }) => role).join(" and the ")} found faults`,
    findingsMessage(serious),
    true,
  );
}

function beginRound({ run, world }: Situation, commit: string): Action[] {
  const { rounds } = run.checking;
  const earlier = rounds.map((round): Round => ({ ...round, outcome: round.outcome ?? "void" }));
  if (earlier.filter(({ outcome, at }) => outcome === "void" && at >= run.since).length >= MAX_VOID_ROUNDS) {
    const why = `the branch got a new commit during each of ${MAX_VOID_ROUNDS} rounds, as it does when a gate commits`;
    return change(askPerson(run, why));
  }
  const round = { number: (rounds.at(-1)?.number ?? 0) + 1, commit, at: world.now, verdicts: [] };
  const begun = withChecking(run, {
    rounds: [...earlier, round].slice(-ROUNDS_KEPT),
    misfires: {},
    reminders: 0,
    objectionTries: 0,
  });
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
  if (inspection?.dropped === undefined || inspection.commit !== run.head) return [{ type: "inspect" }];
  if (inspection.uncommitted.length > 0) {
    if (reminders >= MAX_REMINDERS)
      return change(askPerson(run, "the agent keeps leaving work uncommitted, so nothing was pushed"));
    const message = uncommittedMessage(inspection.uncommitted);
    return change(sendBack(run, "sent back: uncommitted work", message, { reminders: reminders + 1 }, world.now));
  }
  const objection = object(run, world.now);
  if (objection) return change(objection);
  if (run.change?.files.length === 0) return change(askPerson(run, "the agent finished without changing anything"));
  if (round?.commit !== inspection.commit || round.outcome === "failed" || round.outcome === "void")
    return beginRound(situation, inspection.commit);
  if (isCleared(round)) return handOver(situation, round);
  return (
    checkGates(situation, round) ??
    checkVerdicts(situation, round) ??
    change(withChecking(run, { rounds: lastRoundWith(run, { outcome: clearedAs(round) }) }))
  );
};
