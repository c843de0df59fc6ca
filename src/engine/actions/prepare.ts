import type { ActionOf } from "../../domain/action.ts";
import { ClaimLost, explain } from "../../domain/errors.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Claimant, Tracker } from "../../domain/tracker.ts";
import { requireReady } from "../../jobs/workspace.ts";
import { afterLaunchError } from "../../plan/launching.ts";
import { owedGroundwork } from "../../plan/rounds/groundwork.ts";
import { pause } from "../../plan/transitions.ts";
import { renderComment } from "../../text/comment.ts";
import { requireAgent } from "../launch/agent.ts";
import { freshBase } from "../launch/bases.ts";
import { briefFor, known } from "../launch/brief.ts";
import { openLaunch } from "../launch/open.ts";
import type { RunHandle } from "../run-handle.ts";
import { catchUp } from "./catch-up.ts";
import { makeWorktree } from "./checkout.ts";
import { claimantOf } from "./report.ts";

async function claim(
  handle: RunHandle,
  ticket: Ticket | undefined,
  [tracker, claimant]: [Tracker, Claimant],
): Promise<void> {
  const { crew, run } = handle;
  const result = await tracker.claim(known(ticket), claimant, renderComment(run, crew.machine), run.attempt.number);
  if (!result.won) throw new ClaimLost(result.reason);
  const { attempt, commentId } = result;
  handle.update({ number: attempt, claim: { attempt, commentId } });
  handle.event("ticket.claimed", `claimed, attempt ${attempt}`, { routine: true });
}

async function bringToLaunch(handle: RunHandle, { ticket, baseNotBefore }: ActionOf<"prepare">): Promise<void> {
  const { crew, attempt, checkout } = handle;
  const site = await handle.site();
  const keptBase =
    attempt.promptWritten && (checkout.installed || attempt.launch === undefined) ? checkout.base : undefined;
  const base = keptBase ?? freshBase(site, checkout, baseNotBefore);
  const [agent] = await Promise.all([requireAgent(site, attempt.agent), requireReady(site)]);
  const claimer = attempt.claim ? undefined : await Promise.all([crew.tracker(), claimantOf(crew)]);
  // The claim leaves first, on the connection that is open. The thread is not needed until the worktree is made.
  const claiming = claimer && claim(handle, ticket, claimer);
  const briefing = briefFor(handle, site, ticket);
  briefing.catch(() => {});
  await claiming;
  const continued = await makeWorktree(handle, site, await base);
  if (continued && (checkout.delivery.pushed !== undefined || checkout.worktree === undefined)) {
    // A remote that does not answer holds up no agent. It is asked again before the push.
    await catchUp(handle).catch((error: unknown) => handle.warn(explain(error)));
  }
  const brief = await briefing;
  handle.warn(...brief.warnings);
  if (owedGroundwork(handle.run, crew.config) === undefined) return openLaunch(handle, site, agent, brief);
  await site.host.write(brief.files);
  handle.update({ promptWritten: true, ...brief.told });
}

export async function prepare(handle: RunHandle, action: ActionOf<"prepare">): Promise<void> {
  try {
    await bringToLaunch(handle, action);
  } catch (error) {
    const { crew, run } = handle;
    if (!(error instanceof ClaimLost)) return handle.update(afterLaunchError(run, error, crew.config, Date.now()));
    if (handle.checkout.worktree) handle.update(pause(run, "claim-lost", error.message));
    else crew.runs.delete(run.name);
    throw error;
  }
}
