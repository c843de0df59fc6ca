import { pick } from "../../app/run-view.ts";
import type { QueuedView, RunView } from "../../app/view.ts";

const CARD_FIELDS = [
  ...(["run", "ticket", "title", "state", "question", "model", "host", "repository", "pullRequest", "ci"] as const),
  ...(["round", "since", "tokens", "costUsd", "head", "revision", "outcome", "caveats", "waitingFor"] as const),
];

/** As much of a run as the board's columns show. */
export type RunCard = Pick<RunView, (typeof CARD_FIELDS)[number] | "reason"> & { denials: number; overlaps: string[] };
export type QueueCard = Omit<QueuedView, "why">;

/** Without the commands, for which the board has buttons, and without the pull request, to which it links. */
export function plainReason({ why: { message }, state, pullRequest }: RunView): string {
  return state === "in-review" && pullRequest && message.endsWith(pullRequest) ? "" : message;
}

export function cardOf(view: RunView): RunCard {
  const overlaps = view.overlaps.map(({ ticket }) => ticket);
  return { ...pick(view, CARD_FIELDS), reason: plainReason(view), denials: view.deniedHosts.length, overlaps };
}

export function queueCardOf({ why, ...queued }: QueuedView): QueueCard {
  return { ...queued, reason: why.message };
}
