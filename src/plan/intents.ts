import { CrewError } from "../model/errors.ts";
import { type Run, type RunPatch, tokensUsed, workedMs } from "../model/run.ts";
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
  if (!["paused", "failed", "waiting"].includes(run.state)) return undefined;
  const budgetFrom = { ms: workedMs(run, now), tokens: tokensUsed(run.usage) };
  return { state: "waiting", reason: "resumed by a person", retryAt: now, retries: 0, cleanup: undefined, budgetFrom };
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
