import { inboxOf } from "../../app/inbox.ts";
import type { RunView } from "../../app/view.ts";
import type { RunCard } from "./protocol.ts";

/** The run's reason as the inbox words it: without the commands, for which the board has buttons. */
export function plainReason(view: RunView): string {
  if (view.question !== undefined) return view.reason;
  const runs = [{ ...view, summary: undefined, lostMessage: undefined }];
  const [need] = inboxOf({ runs, queue: [], queueAsOf: undefined, launchesHeld: false, problems: [], damaged: [] });
  return need?.text ?? view.reason;
}

export function cardOf(view: RunView, revision = 0): RunCard {
  const { run, ticket, title, state, question, model, host, repository } = view;
  const { pullRequest, round, since, tokens, costUsd, head, outcome, caveats } = view;
  return {
    ...{ run, ticket, title, state, question, model, host, repository },
    ...{ pullRequest, round, since, tokens, costUsd, head, revision, outcome, caveats },
    reason: plainReason(view),
    denials: view.deniedHosts.length,
    overlaps: view.overlaps.map((overlap) => overlap.ticket),
  };
}
