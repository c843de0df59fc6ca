import type { Message } from "../domain/attempt.ts";
import { badInput } from "../domain/errors.ts";
import type { RunPatch } from "../domain/patch.ts";
import { because, offers } from "../domain/reason.ts";
import { causeOf, checkoutOf, commitOf, deliveryOf, isIn, lastRound, type Run, workedMs } from "../domain/run.ts";
import { shownState } from "../domain/state.ts";
import { tokensUsed } from "../domain/usage.ts";
import { withCommands } from "../text/remedies.ts";
import { queued } from "./changes.ts";
import * as transitions from "./transitions.ts";

export const MAX_MESSAGE = 100_000;
const MIN_COMMIT = 7;

/** What a person asks of a run, as a change to its record. Passes do the rest. Undefined when it is already so. */
export type Intent = (run: Run, now: number) => RunPatch | undefined;

type Words = Pick<Message, "id" | "from" | "text">;

function refuse(run: Run, why: string, remedy: string): never {
  throw badInput(`${run.ticket.identifier} ${why}`, remedy);
}

function requireActive(run: Run): void {
  if (!isIn(run, "done", "cleaning-up")) return;
  refuse(run, "has been cleaned up", `\`crew run --ticket ${run.ticket.identifier}\` starts it afresh.`);
}

export const pause: Intent = (run) => {
  requireActive(run);
  return isIn(run, "paused") ? undefined : transitions.pause(run, "paused", "paused by a person");
};

export function canResume(run: Run): boolean {
  return isIn(run, "paused", "failed", "waiting") || causeOf(run) === "stopped";
}

export const resume: Intent = (run, now) => {
  requireActive(run);
  if (!canResume(run)) return undefined;
  return {
    ...transitions.resume(run, because("resuming", "resumed by a person"), now),
    retries: 0,
    budgetFrom: { ms: workedMs(run, now), tokens: tokensUsed(run.usage) },
    // The worktree may have been edited meanwhile.
    inspection: undefined,
  };
};

export const cleanUp: Intent = (run) =>
  isIn(run, "done") ? undefined : transitions.cleanUp(run, because("cleanup", "cleanup was asked for"));

export function send(message: Words): Intent {
  return (run, now) => {
    if (run.attempt.messages.some(({ id }) => id === message.id)) return undefined;
    requireActive(run);
    if (message.text.trim() === "") refuse(run, "was sent an empty message", "Give the text to send.");
    if (message.text.length > MAX_MESSAGE) {
      const remedy = "Put the text in a file in the worktree, and name that.";
      refuse(run, `takes messages of up to ${MAX_MESSAGE} characters`, remedy);
    }
    return queued(run, message, now);
  };
}

/** The commit that awaits approval. */
function offeredCommit(run: Run): string {
  const round = lastRound(run);
  if (isIn(run, "awaiting-approval") && round) return commitOf(run, round);
  const { identifier } = run.ticket;
  const { reason } = run.state;
  const remedy = offers(reason, "overrule")
    ? `Why: ${withCommands(reason, identifier)}.`
    : `\`crew status ${identifier}\` says why.`;
  return refuse(run, `is ${shownState(run.state)}, not awaiting approval`, remedy);
}

function requireSeen(run: Run, seen: string | undefined, commit = ""): void {
  if (seen === undefined || (seen.length >= MIN_COMMIT && commit.startsWith(seen.toLowerCase()))) return;
  refuse(run, "has changed since you looked", `It is at ${commit.slice(0, 7)}. Read the change again.`);
}

/** With `seen`, the approval is for that commit only. */
export function approve(seen?: string): Intent {
  return (run) => {
    const approved = offeredCommit(run);
    requireSeen(run, seen, approved);
    return { ...transitions.check(because("approved", "approved")), approved, inspection: undefined };
  };
}

/** Lets through what the run has stopped to ask about, and nothing that turns up later. */
export function overrule(seen?: string): Intent {
  return (run, now) => {
    const { reason } = run.state;
    if (!offers(reason, "overrule")) return approve(seen)(run, now);
    requireSeen(run, seen, checkoutOf(run).head);
    const { objections, overruled, rejected } = deliveryOf(run);
    const patch = transitions.resume(run, because("resuming", "overruled by a person"), now);
    return reason.code === "rejected"
      ? { ...patch, rejected: undefined, approved: rejected }
      : { ...patch, objections: [], overruled: [...overruled, ...objections] };
  };
}

export function reject(message: Words): Intent {
  return (run, now) => {
    const rejected = offeredCommit(run);
    if (message.text.trim() === "") refuse(run, "was rejected with no reason", "Say what the agent should change.");
    const text = `The change was rejected. Mend this, and commit:\n\n${message.text}`;
    const waiting = transitions.resume(run, because("sent-back", "rejected, waiting for a slot"), now);
    return { ...send({ ...message, text })(run, now), ...waiting, rejected };
  };
}
