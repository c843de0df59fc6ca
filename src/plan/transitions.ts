// The state machine. A run's state changes through these functions alone, along the edges of this table.
import { backoffMs } from "../domain/backoff.ts";
import type { OrchestratorConfig } from "../domain/config.ts";
import type { NextState, RunPatch, Transition } from "../domain/patch.ts";
import { because, NO_REASON, type Reason, type RemedyAction } from "../domain/reason.ts";
import { isTurnOver, type Run } from "../domain/run.ts";
import { type InputCause, RUN_STATES, type StateName, shownState } from "../domain/state.ts";
import { ending } from "./changes.ts";

const MAX_START_DELAY_MS = 30 * 60_000;
const QUOTA_MARGIN_MS = 1000;
const QUOTA_UNKNOWN_WAIT_MS = 30 * 60_000;

export const ACTIVE: readonly StateName[] = RUN_STATES.filter((name) => name !== "done");
const AFTER_A_TURN = ["verifying", "awaiting-approval", "in-review"] as const;

/** docs/architecture.md draws this, and a test holds the drawing to it. Staying in a state needs no edge. */
export const TRANSITIONS = {
  startAgain: { from: ACTIVE, to: "preparing" },
  relaunch: { from: ["working", "needs-input", ...AFTER_A_TURN, "waiting", "failed"], to: "preparing" },
  beginTurn: { from: ["preparing", "needs-input", ...AFTER_A_TURN, "waiting", "failed"], to: "working" },
  ask: { from: ["preparing", "working", ...AFTER_A_TURN], to: "needs-input" },
  check: { from: ["working", "needs-input", ...AFTER_A_TURN, "waiting"], to: "verifying" },
  awaitApproval: { from: ["verifying"], to: "awaiting-approval" },
  deliver: { from: ["verifying", "needs-input"], to: "in-review" },
  merge: { from: ACTIVE, to: "in-review" },
  wait: { from: ["preparing", "working", "needs-input", "verifying"], to: "waiting" },
  resume: { from: ["needs-input", "awaiting-approval", "paused", "failed"], to: "waiting" },
  pause: { from: ACTIVE, to: "paused" },
  fail: { from: ["preparing", "working", "needs-input", "waiting", "cleaning-up"], to: "failed" },
  cleanUp: { from: ACTIVE, to: "cleaning-up" },
  finish: { from: ["cleaning-up"], to: "done" },
} as const satisfies Record<string, { from: readonly StateName[]; to: StateName }>;
type Name = keyof typeof TRANSITIONS;

export function isAllowed({ state }: Run, { name, to }: Transition): boolean {
  const { from }: { from: readonly StateName[] } = TRANSITIONS[name as Name];
  return state.name === to.name || from.includes(state.name);
}

function go<Via extends Name>(
  name: Via,
  to: NextState & { name: (typeof TRANSITIONS)[Via]["to"] },
  renews?: boolean,
): RunPatch {
  return { transition: { name, to, renews } as Transition };
}

function onward(run: Run): { returnsTo: "preparing" | "verifying" } {
  return { returnsTo: isTurnOver(run) ? "verifying" : "preparing" };
}

export function startAgain(reason: Reason): RunPatch {
  return go("startAgain", { name: "preparing", reason });
}

export function relaunch(reason: Reason): RunPatch {
  return go("relaunch", { name: "preparing", reason });
}

export function beginTurn(reason = NO_REASON): RunPatch {
  return go("beginTurn", { name: "working", reason });
}

/** With `isNew`, it is news to a person although the run needed input already. */
export function ask(
  run: Run,
  input: { cause: InputCause; question?: string; dialog?: boolean },
  reason: Reason,
  { isNew = false } = {},
): RunPatch {
  return go("ask", { name: "needs-input", ...input, reason, ...onward(run) }, isNew);
}

/** Nothing more happens until a person says so, and then with a fresh set of tries. */
export function stop(run: Run, code: string, why: string, ...more: RemedyAction[]): RunPatch {
  const tries = { roundsUsed: 0, reminders: 0, objectionTries: 0, deliveryFailures: 0, feedbackTries: 0 };
  // Checking the same commits again would only stop here again.
  const retry: RemedyAction[] = /^no-(change|answer)$/.test(code) ? ["cleanup"] : code === "rejected" ? [] : ["retry"];
  const reason = because(code, why.replace(/\.$/, ""), "send", ...retry, ...more);
  return { ...ask(run, { cause: "stopped" }, reason), ...tries, failedAnswers: {}, inspection: undefined };
}

/** With `retryAt`, its delivery is put off until then. */
export function check(reason = NO_REASON, retryAt?: number): RunPatch {
  return go("check", { name: "verifying", reason, retryAt });
}

export function awaitApproval(outcome: string): RunPatch {
  const reason = because("approval", outcome, "diff", "approve", "reject");
  return { ...go("awaitApproval", { name: "awaiting-approval", reason }), roundsUsed: 0 };
}

export function deliver(commit: string, where: string): RunPatch {
  const reason = because("delivered", where);
  return { ...go("deliver", { name: "in-review", reason }), delivered: commit, roundsUsed: 0, deliveryFailures: 0 };
}

export const MERGED = because("merged", "the pull request was merged");

export function merge(run: Run): RunPatch {
  return { ...ending(run), ...go("merge", { name: "in-review", reason: MERGED }), merged: true };
}

export function wait(run: Run, reason: Reason, retryAt: number): RunPatch {
  return go("wait", { name: "waiting", reason, retryAt, ...onward(run) });
}

export function waitForQuota(
  run: Run,
  agent: string,
  stop: { resetsAt?: number; launchedAt: number },
  now: number,
): RunPatch {
  // A reset from before the launch has plainly not helped, and would have the agent relaunched in a loop.
  const { resetsAt = 0, launchedAt } = stop;
  const retryAt = resetsAt > launchedAt ? resetsAt + QUOTA_MARGIN_MS : now + QUOTA_UNKNOWN_WAIT_MS;
  return wait(run, because("quota", `${agent} is out of quota`), retryAt);
}

/** It goes on as soon as it has a slot. */
export function resume(run: Run, reason: Reason, now: number): RunPatch {
  return go("resume", { name: "waiting", reason, retryAt: now, ...onward(run) });
}

export function pause(run: Run, code: string, why: string): RunPatch {
  const reason = because(code, why, "resume", "cleanup");
  return { ...ending(run), ...go("pause", { name: "paused", reason, ...onward(run) }) };
}

export function fail(run: Run, reason: Reason, retryAt?: number): RunPatch {
  return go("fail", { name: "failed", reason, retryAt, ...onward(run) });
}

/**
 * After a failure. An agent that has worked gets a bounded number of retries. A ticket that never started is still
 * in the todo status and costs nothing to try again, so it is tried ever more slowly for as long as it stays there.
 */
export function retryOrFail(run: Run, cause: string, limits: OrchestratorConfig, now: number): RunPatch {
  const retries = run.attempt.retries + 1;
  const first = limits.retryDelaySeconds * 1000;
  if (!run.attempt.started) {
    const reason = because("start-failed", `could not start: ${cause}`, "logs", "retry");
    return { ...fail(run, reason, now + backoffMs(retries, first, MAX_START_DELAY_MS)), retries };
  }
  if (retries <= limits.retries) {
    const reason = because("retrying", `${cause}; retry ${retries} of ${limits.retries}`);
    return { ...wait(run, reason, now + backoffMs(retries, first)), retries };
  }
  const tries = retries === 1 ? "" : `, on try ${retries} of ${retries}`;
  return fail(run, because("out-of-retries", cause + tries, "logs", "retry"));
}

export function cleanUp(run: Run, reason: Reason): RunPatch {
  return go("cleanUp", { name: "cleaning-up", reason, from: shownState(run.state), ...onward(run) });
}

/** `leftBecause` is set when the run's work could not be saved. Only a person asks again. */
export function finish(run: Run, leftBecause: string | undefined): RunPatch {
  if (leftBecause !== undefined)
    return fail(run, because("cleanup-blocked", `left in place: ${leftBecause}`, "cleanup"));
  return { ...go("finish", { name: "done", reason: run.state.reason }), worktree: undefined };
}
