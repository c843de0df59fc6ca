import { CrewError } from "../model/errors.ts";
import { type Run, type RunPatch, tokensUsed, workedMs } from "../model/run.ts";
import { withChecking } from "./rounds/changes.ts";
import { paused, queued } from "./transitions.ts";

export const LONGEST_MESSAGE = 100_000;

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
    if (message.text.length > LONGEST_MESSAGE) {
      refuse(
        run,
        `takes messages of up to ${LONGEST_MESSAGE} characters`,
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

/** With `seen`, the approval is for that commit only. */
export function approve(seen?: string): Intent {
  return (run) => {
    requireAwaitingApproval(run);
    const approved = run.checking.rounds.at(-1)?.commit;
    if (seen !== undefined && seen !== approved) refuse(run, "has changed since you looked", "Read the change again.");
    return { state: "verifying", reason: "approved", ...withChecking(run, { approved, inspection: undefined }) };
  };
}

export function reject(message: { id: string; from: string; text: string }): Intent {
  return (run, now) => {
    requireAwaitingApproval(run);
    if (message.text.trim() === "") refuse(run, "was rejected with no reason", "Say what the agent should change.");
    const text = `The change was rejected. Mend this, and commit:\n\n${message.text}`;
    return { ...send({ ...message, text })(run, now), reason: "rejected" };
  };
}
