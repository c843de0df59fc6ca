import type { ActionOf } from "../domain/action.ts";
import { firstAttempt } from "../domain/attempt.ts";
import { NO_PULL_REQUEST, newCheckout } from "../domain/checkout.ts";
import { patched, type RunPatch } from "../domain/patch.ts";
import { because, NO_REASON } from "../domain/reason.ts";
import { freshChecking } from "../domain/round.ts";
import { checkoutOf, holdsSlot, isIn, isLaunched, newRun, type Run } from "../domain/run.ts";
import { retryAtOf } from "../domain/state.ts";
import type { Candidate } from "../domain/world.ts";
import { chooseAgent } from "./agent-choice.ts";
import { hold, type Refusal, whyNotReady } from "./candidates.ts";
import { ending } from "./changes.ts";
import { withoutWaitingEdits } from "./edits.ts";
import { chooseHost, whyNoRoom } from "./placement.ts";
import { requestedTeam } from "./rounds/team.ts";
import type { Planning } from "./situation.ts";
import { isMovedBack, standingOf } from "./standing.ts";
import { askedBy } from "./ticket-lines.ts";
import { startAgain } from "./transitions.ts";

export const MOVED_BACK = because("moved-back", "the ticket was moved back");

/** Whether a ticket that is seen in the todo status, and has this run, is due another start. */
export function isDueAgain(run: Run, { world: { source }, policy, alarm }: Planning): boolean {
  const { state, attempt } = run;
  if (isIn(run, "done", "cleaning-up")) return false;
  if (!attempt.started) {
    const { worked, worktree } = checkoutOf(run);
    if (state.name !== "failed" || isLaunched(run) || (worktree && !worked)) return false;
    return state.since < policy.startedAt || alarm.hasCome(retryAtOf(state) ?? 0);
  }
  // Only an answer that is newer than crew's own move shows that a person moved the ticket back.
  return (
    attempt.reported.settled === true && isMovedBack(run, source?.tickets.get(run.ticket.id), source?.askedAt ?? 0)
  );
}

/** Starts a candidate as the run `name`, or says why not. */
export function dispatch(
  { ticket, verdict }: Candidate,
  name: string,
  run: Run | undefined,
  { world, policy: { config, only }, slots, alarm }: Planning,
): ActionOf<"start"> | Refusal {
  if ("reason" in verdict) return verdict;
  const { repository } = verdict;
  const workedIn = run && checkoutOf(run).worktree && checkoutOf(run).repository;
  if (workedIn && workedIn !== repository)
    return hold("other-repository", `now names ${repository}, but was worked in ${workedIn}`, "cleanup");
  const { wantedBase: base, base: began } = run && workedIn ? checkoutOf(run) : {};
  const wanted = began && askedBy(ticket).wantedBase;
  if (began && wanted !== base && wanted !== began.branch)
    return hold(
      "other-base",
      `now asks for ${wanted ?? "the default base"}, but was worked on ${began.branch}`,
      "cleanup",
    );
  const setback = world.setbacks.get(name);
  if (setback !== undefined) return { reason: because("setback", setback), held: false };
  const byName = only !== undefined;
  // A run that is restarted may hold one already.
  const hasSlot = run !== undefined && holdsSlot(run);
  const noSlot = byName || hasSlot ? undefined : slots.whyNone();
  if (noSlot !== undefined) return { reason: noSlot, held: false };

  const limit = byName ? Number.POSITIVE_INFINITY : config.orchestrator.sessionLimitPercentage;
  const choice = chooseAgent(ticket, world, config, limit);
  if ("reason" in choice) {
    // The ticket keeps its slot while the agents are asked, or a less urgent one could take it.
    if (choice.needs && !hasSlot) slots.take("");
    return choice;
  }
  const host = run && workedIn ? run.host : chooseHost(ticket, slots.loads, world, config, alarm);
  if (typeof host !== "string") {
    if (host.brief && !hasSlot) slots.take("");
    return host;
  }
  const noRoom = hasSlot ? undefined : whyNoRoom(host, repository, slots.loads, world, config);
  if (noRoom !== undefined) return { reason: noRoom, held: false };

  if (!hasSlot) slots.take(host);
  return {
    type: "start",
    ticket,
    agent: choice.agent,
    repository,
    host,
    warnings: choice.warnings,
    despite: whyNotReady(ticket),
    slotLimit: byName ? undefined : slots.limit,
  };
}

function choices({ ticket, agent, repository, host }: ActionOf<"start">, now: number): RunPatch {
  const { id, identifier, title, url } = ticket;
  const standing = { ...standingOf(ticket, now), startedIn: ticket.statusName };
  return {
    ticket: { id, identifier, title, url },
    agent,
    repository,
    host,
    standing,
    wantedBase: askedBy(ticket).wantedBase,
    ...freshChecking(requestedTeam(ticket.description)),
  };
}

export function firstStart(action: ActionOf<"start">, given: Pick<Run, "name" | "source" | "ports">, now: number): Run {
  const { ticket, host, agent, repository } = action;
  const run = newRun(
    { ...given, ticket, host, attempt: firstAttempt(agent), checkouts: [newCheckout(repository)] },
    now,
  );
  return patched(run, choices(action, now), now);
}

/** Once an agent has started, that is a new conversation under a new claim, in the same worktree. */
export function laterStart(action: ActionOf<"start">, run: Run, now: number): RunPatch {
  const unchecked = {
    inspection: undefined,
    baseGates: {},
    approved: undefined,
    rejected: undefined,
    delivered: undefined,
    messages: withoutWaitingEdits(run),
  };
  const patch = { ...choices(action, now), ...unchecked, promptWritten: false, deliveryFailures: 0, feedbackTries: 0 };
  if (!run.attempt.started) return { ...patch, ...startAgain(NO_REASON) };
  return {
    ...patch,
    ...ending(run),
    ...startAgain(MOVED_BACK),
    number: run.attempt.number + 1,
    claim: undefined,
    started: false,
    reported: {},
    promptDelivered: false,
    sessionId: undefined,
    summary: undefined,
    description: undefined,
    answer: undefined,
    retries: 0,
    // Closing it is no verdict on the new attempt, whose delivery adopts it if it is still open.
    ...NO_PULL_REQUEST,
    merged: false,
  };
}
