// When a person is notified. Each piece of news is told once, and then offered to the webhook until that takes it.
import type { Action, Wait } from "../domain/action.ts";
import { deliveryOf, isIn, isMerged, needsPerson, type Run } from "../domain/run.ts";
import type { TicketRef } from "../domain/ticket.ts";
import type { Planning, Situation } from "./situation.ts";

/** Names what is up for review: the commit, or the answer. */
export function readyKey(run: Run): string | undefined {
  if (!isIn(run, "in-review") || isMerged(run)) return undefined;
  return run.state.reason.code === "answered" ? run.attempt.answer?.key : deliveryOf(run).delivered;
}

/** Work that a person has just approved is no news to them, and neither is a commit that comes back to review. */
function isNewlyReady(run: Run): boolean {
  return ![undefined, deliveryOf(run).approved, run.attempt.reported.ready].includes(readyKey(run));
}

export function hasNews(run: Run): boolean {
  const { reported, started, retries } = run.attempt;
  // Of the endless retries of a start, only the first is news.
  return isNewlyReady(run) || (needsPerson(run) && reported.notified !== run.state.since && (started || retries <= 1));
}

/** A notice about a state that the run has left is dropped. */
export function owedPost({ run, policy, alarm }: Situation): Action[] {
  const { post, notified } = run.attempt.reported;
  const isOwed = policy.config.notifications.webhook && post && notified === run.state.since && !isMerged(run);
  return isOwed && alarm.hasCome(post.at) ? [{ type: "post" }] : [];
}

/** A hold stays told for as long as its ticket waits, since a wait for a slot can hide it for a time. */
export function holdNotices(
  waits: readonly Wait[],
  { world: { toldHolds }, policy, alarm }: Planning,
): { ticket: TicketRef; actions: Action[] }[] {
  const waiting = new Set(waits.map(({ ticket }) => ticket.id));
  const released = [...toldHolds.values()].filter(({ ticket }) => !waiting.has(ticket.id));
  const news = waits.flatMap((hold): ReturnType<typeof holdNotices> => {
    if (!hold.held) return [];
    const { ticket, reason } = hold;
    const told = toldHolds.get(ticket.id);
    if (told?.code !== reason.code) return [{ ticket, actions: [{ type: "notify", hold }] }];
    const isDue = policy.config.notifications.webhook && told.post && alarm.hasCome(told.post.at);
    return isDue ? [{ ticket, actions: [{ type: "post", hold }] }] : [];
  });
  return [...news, ...released.map(({ ticket }) => ({ ticket, actions: [{ type: "forget-hold" as const }] }))];
}
