import type { Action } from "../domain/action.ts";
import type { OrchestratorConfig } from "../domain/config.ts";
import type { Actor } from "../domain/event.ts";
import { hasStarted, isLaunched, type Launch, type Message, type Run, type RunPatch } from "../domain/run.ts";

const MAX_START_DELAY_MS = 30 * 60_000;
const QUOTA_MARGIN_MS = 1000;
const QUOTA_UNKNOWN_WAIT_MS = 30 * 60_000;

export function change(patch: RunPatch, actor?: Actor): Action[] {
  return [{ type: "change", patch, actor }];
}

export function withLaunch(run: Run, changes: Partial<Launch>): RunPatch {
  return run.launch === undefined ? {} : { launch: { ...run.launch, ...changes } };
}

/** Marks the launch as over; a `halt` follows. */
export function ending(run: Run, exitCode?: number): RunPatch {
  return isLaunched(run) ? withLaunch(run, { phase: "ending", exitCode }) : {};
}

export function paused(run: Run, why: string): RunPatch {
  return { ...ending(run), state: "paused", reason: `${why}; \`crew resume ${run.ticket.identifier}\` continues it` };
}

export function queued(run: Run, message: Pick<Message, "id" | "from" | "text">, now: number): RunPatch {
  return { messages: [...run.messages, { ...message, state: "queued", at: now }] };
}

/**
 * After a failure. An agent that has worked gets a bounded number of retries. A ticket that never started is still
 * in the todo status and costs nothing to try again, so it is tried ever more slowly for as long as it stays there.
 */
export function failed(run: Run, cause: string, limits: OrchestratorConfig, now: number): RunPatch {
  const delay = limits.retryDelaySeconds * 1000 * 2 ** run.retries;
  const retries = run.retries + 1;
  if (!hasStarted(run)) {
    const retryAt = now + Math.min(delay, MAX_START_DELAY_MS);
    return { state: "failed", reason: `could not start: ${cause}`, retries, retryAt };
  }
  if (retries <= limits.retries) {
    return {
      state: "waiting",
      reason: `${cause}; retry ${retries} of ${limits.retries}`,
      retries,
      retryAt: now + delay,
    };
  }
  const tries = retries === 1 ? "" : `, on try ${retries} of ${retries}`;
  return { state: "failed", reason: `${cause}${tries}; \`crew resume ${run.ticket.identifier}\` tries again` };
}

export function waitingForQuota(
  model: string,
  resetsAt: number | undefined,
  launchedAt: number,
  now: number,
): RunPatch {
  // A reset from before the launch has plainly not helped, and would have the agent relaunched in a loop.
  const known = resetsAt !== undefined && resetsAt > launchedAt;
  const retryAt = known ? resetsAt + QUOTA_MARGIN_MS : now + QUOTA_UNKNOWN_WAIT_MS;
  return { state: "waiting", reason: `${model} is out of quota`, retryAt };
}
