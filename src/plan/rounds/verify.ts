import type { Action } from "../../domain/action.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { because } from "../../domain/reason.ts";
import { isJudge, TEAM_ROLES } from "../../domain/roles.ts";
import { clearedAs, isAtLeast, isCleared, type Round } from "../../domain/round.ts";
import { checkoutOf, isCurrent, isIn, lastRound, type Run } from "../../domain/run.ts";
import { findingsMessage, uncommittedMessage } from "../../text/send-back.ts";
import { deliverAnswer, isAnswered } from "../answers.ts";
import { change, sendBack, withLastRound } from "../changes.ts";
import { owesEdit } from "../edits.ts";
import { nextMessage } from "../messages.ts";
import { type Rule, type Situation, withSlot } from "../situation.ts";
import { check, stop } from "../transitions.ts";
import { checkGates } from "./gates.ts";
import { handOver } from "./hand-over.ts";
import { object } from "./objections.ts";
import { failRound, MAX_FAILED_ANSWERS, startJob } from "./round.ts";
import { roleOf } from "./team.ts";

const MAX_REMINDERS = 2;
const MAX_VOID_ROUNDS = 5;
const ROUNDS_KEPT = 20;

function checkVerdicts(situation: Situation, round: Round): Action[] | undefined {
  const { run, policy } = situation;
  const { config } = policy;
  const { request, failedAnswers } = run.attempt.checking;
  const owed = TEAM_ROLES.filter(
    (role) =>
      isJudge(role) && roleOf(role, request, config) && !round.verdicts.some((verdict) => verdict.role === role),
  );
  for (const role of owed) {
    const failures = failedAnswers[role] ?? [];
    if (failures.length >= MAX_FAILED_ANSWERS)
      return change(stop(run, "no-verdict", `the ${role} gave no verdict: ${failures.at(-1)}`));
  }
  if (owed.length > 0) return owed.flatMap((role) => startJob(run, role));

  const serious = round.verdicts
    .map((verdict) => ({
      ...verdict,
      findings: verdict.findings.filter(({ severity }) => isAtLeast(severity, config.team.fixThreshold)),
    }))
    .filter(({ findings }) => findings.length > 0);
  if (serious.length === 0) return undefined;
  const what = `the ${serious.map(({ role }) => role).join(" and the ")} found faults`;
  return failRound(situation, what, findingsMessage(serious), true);
}

function beginRound(run: Run, now: number): RunPatch {
  const earlier = run.attempt.checking.rounds.map((round): Round => ({ ...round, outcome: round.outcome ?? "void" }));
  if (earlier.filter(({ outcome, at }) => outcome === "void" && at >= run.state.since).length >= MAX_VOID_ROUNDS) {
    const why = `the branch got a new commit during each of ${MAX_VOID_ROUNDS} rounds`;
    return stop(run, "void-rounds", why);
  }
  const commits = Object.fromEntries(run.checkouts.map(({ repository, head = "" }) => [repository, head]));
  const round = { number: (lastRound(run)?.number ?? 0) + 1, commits, at: now, verdicts: [] };
  return { rounds: [...earlier, round].slice(-ROUNDS_KEPT), failedAnswers: {}, reminders: 0, objectionTries: 0 };
}

function remind(run: Run, uncommitted: readonly string[], now: number): RunPatch {
  const { reminders } = run.attempt.checking;
  if (reminders >= MAX_REMINDERS)
    return stop(run, "uncommitted", "the agent keeps leaving work uncommitted, so nothing was pushed");
  return {
    ...sendBack(run, "sent back: uncommitted work", uncommittedMessage(uncommitted), now),
    reminders: reminders + 1,
  };
}

/** Takes a finished turn through inspection, gates and verdicts to delivery, one step a pass. */
export const verify: Rule = (situation) => {
  const { run, world } = situation;
  const { inspection, head, change: changed, delivery } = checkoutOf(run);
  const round = lastRound(run);
  if (isIn(run, "in-review", "awaiting-approval")) {
    // A verdict belongs to the commits that it was given on.
    const isUnchecked =
      head !== undefined && !isCurrent(run, round) && !(isAnswered(run) && head === delivery.delivered);
    return isUnchecked ? withSlot(situation, check(because("new-commit", "the branch has a new commit"))) : [];
  }
  if (!isIn(run, "verifying") || nextMessage(run) !== undefined || owesEdit(run)) return [];
  if (run.attempt.wantsAnswer) return deliverAnswer(situation);
  // What a job leaves in the worktree meanwhile is not the agent's.
  if (inspection === undefined || inspection.commit !== head)
    return run.attempt.jobs.length > 0 ? [] : [{ type: "inspect" }];
  if (inspection.uncommitted.length > 0) return change(remind(run, inspection.uncommitted, world.now));
  const objection = object(run, inspection.objections, world.now);
  if (objection) return change(objection);
  if (changed?.files.length === 0 && run.attempt.answer) return deliverAnswer(situation);
  if (changed?.files.length === 0)
    return change(stop(run, "no-change", "the agent finished without changing anything"));
  if (!isCurrent(run, round) || round.outcome === "failed" || round.outcome === "void")
    return change(beginRound(run, world.now));
  if (isCleared(round)) return handOver(situation, round);
  return (
    checkGates(situation, round) ??
    checkVerdicts(situation, round) ??
    change(withLastRound(run, { outcome: clearedAs(round) }))
  );
};
