import type { Action } from "../../domain/action.ts";
import { backoffMs } from "../../domain/backoff.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import { explain, isTransient } from "../../domain/errors.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { because } from "../../domain/reason.ts";
import type { Round } from "../../domain/round.ts";
import { commitOf, deliveryOf, type Run, worktreeOf } from "../../domain/run.ts";
import { retryAtOf } from "../../domain/state.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { change } from "../changes.ts";
import type { Situation } from "../situation.ts";
import { closed, heedTicket, isMovedBack } from "../standing.ts";
import { awaitApproval, check, deliver, stop } from "../transitions.ts";
import { leftRed } from "./feedback.ts";

const MAX_DELIVERY_TRIES = 4;
const REREAD_TICKET_MS = 5000;

export function inReview(run: Run, round: Round, where: string): RunPatch {
  return deliver(commitOf(run, round), round.outcome === "unverified" ? `unverified; ${where}` : where);
}

/** What becomes of a round that is cleared. */
export function handOver({ run, world, policy, alarm }: Situation, round: Round): Action[] {
  const { delivery, gates } = policy.config;
  const { approved, rejected, pushed, pullRequest } = deliveryOf(run);
  const commit = commitOf(run, round);
  if (commit === rejected) {
    return change(
      stop(run, "rejected", `${commit.slice(0, 7)} was rejected, and the agent has changed nothing`, "overrule"),
    );
  }
  const red = leftRed(run, world);
  if (red) return change(red);
  const isHeld = delivery === "approve" || (round.outcome === "unverified" && gates.whenBaseFails === "hold");
  // What the remote already has, such as a reviewer's own commit, is past holding back.
  const isOut = commit === pushed && pullRequest !== undefined;
  if (isHeld && approved !== commit && !isOut) return change(awaitApproval(round.outcome ?? ""));
  if (!alarm.hasCome(retryAtOf(run.state) ?? 0)) return [];
  if (delivery !== "branch") return [{ type: "publish", commit }];
  return [{ type: "hand-over", patch: inReview(run, round, `ready on the local branch ${worktreeOf(run).branch}`) }];
}

/** What the ticket, read just before a push, has against it. */
export function heedBeforePush(run: Run, ticket: Ticket, readAt: number, now: number): RunPatch | undefined {
  if (ticket.status === "terminal") return closed(run, ticket);
  if (ticket.problem === undefined && isMovedBack(run, ticket, readAt)) {
    return check(because("moved-back", "the ticket was moved back, so nothing was pushed"), now + REREAD_TICKET_MS);
  }
  const patch = heedTicket(run, ticket, readAt, now);
  return patch?.transition ? patch : undefined;
}

/** However long the tracker is away, that is no failure of the delivery. */
export function untilTicketIsRead(error: Error & { retryAt?: number }, now: number): RunPatch {
  const reason = because("unanswered", `the ticket must be read before the delivery: ${explain(error)}`);
  return check(reason, error.retryAt ?? now + REREAD_TICKET_MS);
}

export function afterDeliveryError(run: Run, error: unknown, config: ResolvedConfig, now: number): RunPatch {
  const reason = because("delivery-failed", `delivery failed: ${explain(error).replace(/\.$/, "")}`);
  if (isTransient(error) && error.retryAt !== undefined) return check(reason, error.retryAt);
  const deliveryFailures = deliveryOf(run).deliveryFailures + 1;
  if (deliveryFailures >= MAX_DELIVERY_TRIES) return stop(run, reason.code, reason.message);
  return {
    ...check(reason, now + backoffMs(deliveryFailures, config.orchestrator.retryDelaySeconds * 1000)),
    deliveryFailures,
  };
}
