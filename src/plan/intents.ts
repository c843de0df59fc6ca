import { CrewError } from "../domain/errors.ts";
import { type Run, type RunPatch, tokensUsed, workedMs } from "../domain/run.ts";
import { canOverrule, withChecking } from "./rounds/changes.ts";
import { paused, queued } from "./transitions.ts";

export const MAX_MESSAGE = 100_000;
const MIN_COMMIT = 7;

/** What a person asks of a run, as a change to its record. Passes do the rest. Undefined when it is already so. */
export type Intent = (run: Run, now: number) => RunPatch | undefined;

function refuse(run: Run, why: string, remedy: string): never {
  throw new CrewError(`${run.ticket.identifier} ${why}`, { kind: "input", remedy });
}

function requireActive(run: Run): void {
  if (run.state !== "done" && run.cleanup !== "requested") return;
  refuse(run, "has been cleaned up", `\`crew run --ticket ${run.ticket.identifier}\` starts it afresh.`);
}

export const pause: Intent = (run) => {
  requireActive(run);
  return run.state === "paused" ? undefined : paused(run, "paused by a person");
};

export const resume: Intent = (run, now) => {
  requireActive(run);
  if (!["paused", "failed", "waiting"].includes(run.state) && run.attention?.cause !== "stopped") return undefined;
  const budgetFrom = { ms: workedMs(run, now), tokens: tokensUsed(run.usage) };
  // The worktree may have been edited meanwhile.
  const uninspected = withChecking(run, { inspection: undefined });
  return {
    ...uninspected,
    state: "waiting",
    reason: "resumed by a person",
    retryAt: now,
    retries: 0,
    cleanup: undefined,
    budgetFrom,
  };
};

export const cleanUp: Intent = (run) =>
  run.state === "done" ? undefined : { cleanup: "requested", reason: "cleanup was asked for" };

export function send(message: { id: string; from: string; text: string }): Intent {
  return (run, now) => {
    requireActive(run);
    if (message.text.trim() === "") refuse(run, "was sent an empty message", "Give the text to send.");
    if (message.text.length > MAX_MESSAGE) {
      refuse(
        run,
        `takes messages of up to ${MAX_MESSAGE} characters`,
        "Put the text in a file in the worktree, and name that.",
      );
    }
    return queued(run, message, now);
  };
}

function requireAwaitingApproval(run: Run): void {
  if (run.state === "awaiting-approval") return;
  refuse(run, `is ${run.state}, not awaiting approval`, `\`crew status ${run.ticket.identifier}\` says why.`);
}

function requireSeen(run: Run, seen: string | undefined, commit = ""): void {
  if (seen === undefined || (seen.length >= MIN_COMMIT && commit.startsWith(seen.toLowerCase()))) return;
  refuse(run, "has changed since you looked", `It is at ${commit.slice(0, 7)}. Read the change again.`);
}

/** With `seen`, the approval is for that commit only. */
export function approve(seen?: string): Intent {
  return (run) => {
    if (canOverrule(run)) refuse(run, "has stopped, and is not awaiting approval", `Why: ${run.reason}.`);
    requireAwaitingApproval(run);
    const approved = run.checking.rounds.at(-1)?.commit;
    requireSeen(run, seen, approved);
    return { state: "verifying", reason: "approved", ...withChecking(run, { approved, inspection: undefined }) };
  };
}

/** Lets through what the run has stopped to ask about, and nothing that turns up later. */
export function overrule(seen?: string): Intent {
  return (run, now) => {
    if (!canOverrule(run)) return approve(seen)(run, now);
    requireSeen(run, seen, run.head);
    const { objections = [], overruled = [], rejected } = run.checking;
    const changes =
      run.code === "rejected"
        ? { rejected: undefined, approved: rejected }
        : { objections: undefined, overruled: [...overruled, ...objections] };
    return { state: "waiting", reason: "overruled by a person", retryAt: now, ...withChecking(run, changes) };
  };
}

export function reject(message: { id: string; from: string; text: string }): Intent {
  return (run, now) => {
    requireAwaitingApproval(run);
    if (message.text.trim() === "") refuse(run, "was rejected with no reason", "Say what the agent should change.");
    const text = `The change was rejected. Mend this, and commit:\n\n${message.text}`;
    return {
      ...send({ ...message, text })(run, now),
      state: "waiting",
      reason: "rejected, waiting for a slot",
      retryAt: now,
      ...withChecking(run, { rejected: run.checking.rounds.at(-1)?.commit }),
    };
  };
}
