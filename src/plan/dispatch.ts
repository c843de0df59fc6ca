import type { ActionOf, Policy } from "../domain/action.ts";
import { hasStarted, isLaunched, type Run } from "../domain/run.ts";
import type { World } from "../domain/world.ts";
import { chooseModel } from "./agent-choice.ts";
import { type Candidate, judge, type Refusal, triage, whyNotReady } from "./candidates.ts";
import { chooseHost, whyNoRoom } from "./placement.ts";
import type { Slots } from "./slots.ts";
import { isMovedBack } from "./standing.ts";

export function candidatesOf(world: World, { config, only }: Policy): readonly Candidate[] {
  if (only) return only.ticket ? [judge(only.ticket, config, { evenIfNotReady: true })] : [];
  return world.board ? triage(world.board, config).candidates : [];
}

/** Whether a ticket that is seen in the todo status, and has this run, is due another start. */
export function isDueAgain(run: Run, world: World, policy: Policy): boolean {
  if (run.state === "done" || run.cleanup === "requested") return false;
  if (!hasStarted(run)) {
    const due = run.since < policy.startedAt || (run.retryAt ?? 0) <= world.now;
    const unmade = !isLaunched(run) && (run.worked || run.worktree === undefined);
    return run.state === "failed" && due && unmade;
  }
  // Only an answer that is newer than crew's own move shows that a person moved the ticket back.
  const { board } = world;
  return run.reported.settled === true && isMovedBack(run, board?.tickets.get(run.ticket.id), board?.askedAt ?? 0);
}

/** Starts a candidate, or says why not. `hasSlot` is for a run that is restarted while it holds one. */
export function dispatch(
  { ticket, verdict }: Candidate,
  { run, hasSlot }: { run: Run | undefined; hasSlot: boolean },
  slots: Slots,
  world: World,
  policy: Policy,
): ActionOf<"start"> | Refusal {
  const { config, only } = policy;
  if ("reason" in verdict) return verdict;
  const { repository } = verdict;
  if (run?.worktree && run.repository !== repository) {
    const remedy = `\`crew cleanup ${ticket.identifier}\` saves that work and lets it start afresh`;
    return { reason: `now names ${repository}, but was worked in ${run.repository}; ${remedy}`, held: true };
  }
  const byName = only !== undefined;
  const wait = world.setbacks.get(ticket.id) ?? (byName || hasSlot ? undefined : slots.whyNone());
  if (wait !== undefined) return { reason: wait, held: false };

  const limit = byName ? Number.POSITIVE_INFINITY : config.orchestrator.sessionLimitPercentage;
  const choice = chooseModel(ticket, world, config, limit);
  if ("reason" in choice) {
    // Its slot is kept for it meanwhile, or a less urgent ticket could take it.
    if (choice.needs && !hasSlot) slots.take("");
    return choice;
  }
  const host = run?.worktree ? run.host : chooseHost(ticket, slots.loads, world, policy);
  if (typeof host !== "string") {
    if (host.brief && !hasSlot) slots.take("");
    return host;
  }
  const noRoom = hasSlot ? undefined : whyNoRoom({ host, repository }, slots.loads, world, config);
  if (noRoom !== undefined) return { reason: noRoom, held: false };

  if (!hasSlot) slots.take(host);
  const notReady = whyNotReady(ticket);
  const warnings = [...choice.warnings, ...(notReady ? [`started as asked, although: ${notReady}`] : [])];
  const slotLimit = byName ? undefined : slots.limit;
  return { type: "start", ticket, model: choice.model, repository, host, warnings, slotLimit };
}
