import type { ActionOf } from "../../domain/action.ts";
import { explain, isTransient } from "../../domain/errors.ts";
import { hasStarted, isLaunched, type RunPatch } from "../../domain/run.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { owedGroundwork } from "../../plan/rounds/groundwork.ts";
import { failed, paused } from "../../plan/transitions.ts";
import { renderComment } from "../../text/comment.ts";
import { requireAgent } from "../launch/agent.ts";
import { freshBase } from "../launch/bases.ts";
import { briefFor, known } from "../launch/brief.ts";
import { requireReady } from "../launch/confine.ts";
import { openLaunch } from "../launch/open.ts";
import type { RunHandle } from "../run-handle.ts";
import { catchUp } from "./catch-up.ts";
import { makeWorktree } from "./checkout.ts";
import { claimantOf } from "./report.ts";

const UNANSWERED_RETRY_MS = 30_000;

/** Another crew has the ticket. It is no failure, and is not asked again for a while. */
export class ClaimLost extends Error {}

async function claim(handle: RunHandle, ticket: Ticket | undefined): Promise<void> {
  const { crew, run } = handle;
  if (run.claim !== undefined) return;
  const [tracker, claimant] = await Promise.all([crew.tracker(), claimantOf(crew)]);
  const result = await tracker.claim(known(ticket), claimant, renderComment(run, crew.machine), run.attempt);
  if (!result.won) throw new ClaimLost(result.reason);
  const { attempt, commentId } = result;
  handle.update({ attempt, claim: { attempt, commentId } });
  handle.event("ticket.claimed", `claimed, attempt ${attempt}`, { routine: true });
}

async function bringToLaunch(handle: RunHandle, { ticket, baseNotBefore }: ActionOf<"prepare">): Promise<void> {
  const { run } = handle;
  const site = await handle.site();
  const keptBase = run.briefed && (run.installed || run.launch === undefined) ? run.base : undefined;
  const base = keptBase ?? freshBase(site, run.repository, baseNotBefore);
  const [agent] = await Promise.all([requireAgent(site, run.model), requireReady(site)]);
  await claim(handle, ticket);
  const brief = await briefFor(handle, site, ticket);
  const continued = await makeWorktree(handle, site, await base);
  if (continued && (run.pushed !== undefined || run.worktree === undefined)) {
    // A remote that does not answer holds up no agent. It is asked again before the push.
    await catchUp(handle).catch((error: unknown) =>
      handle.event("run.warning", explain(error), { severity: "warning" }),
    );
  }
  if (owedGroundwork(handle.run, handle.crew.config) === undefined) return openLaunch(handle, site, agent, brief);
  await site.host.write(brief.files);
  handle.update({ briefed: true });
}

function afterError(handle: RunHandle, error: unknown): RunPatch {
  const { crew, run } = handle;
  const now = Date.now();
  if (isTransient(error) && hasStarted(run)) {
    return { state: "waiting", reason: explain(error), retryAt: error.retryAt ?? now + UNANSWERED_RETRY_MS };
  }
  return failed(run, explain(error), crew.config.orchestrator, now);
}

export async function prepare(handle: RunHandle, action: ActionOf<"prepare">): Promise<void> {
  try {
    await bringToLaunch(handle, action);
  } catch (error) {
    const { crew, run } = handle;
    if (error instanceof ClaimLost) {
      if (run.worktree) handle.update(paused(run, error.message));
      else crew.runs.delete(run.name);
      throw error;
    }
    // The terminal may have opened although the answer was lost, so this ends what may be there.
    const over: RunPatch = run.launch && isLaunched(run) ? { launch: { ...run.launch, phase: "ending" } } : {};
    handle.update({ ...over, ...afterError(handle, error) });
  }
}
