import type { QueuedView, RunView } from "../../app/view.ts";
import type { QueueCard, RunCard } from "./protocol.ts";

/** Without the commands, for which the board has buttons, and without the pull request, to which it links. */
export function plainReason({ why: { message }, state, pullRequest }: RunView): string {
  return state === "in-review" && pullRequest && message.endsWith(pullRequest) ? "" : message;
}

export function cardOf(view: RunView): RunCard {
  const { run, ticket, title, state, question, model, host, repository } = view;
  const { pullRequest, round, since, tokens, costUsd, head, revision, outcome, caveats } = view;
  return {
    ...{ run, ticket, title, state, question, model, host, repository },
    ...{ pullRequest, round, since, tokens, costUsd, head, revision, outcome, caveats },
    reason: plainReason(view),
    denials: view.deniedHosts.length,
    overlaps: view.overlaps.map((overlap) => overlap.ticket),
  };
}

export function queueCardOf({ why, ...queued }: QueuedView): QueueCard {
  return { ...queued, reason: why.message };
}
