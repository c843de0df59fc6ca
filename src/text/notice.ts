import type { Wait } from "../domain/action.ts";
import type { Notice } from "../domain/notice.ts";
import { deliveryOf, isIn, questionOf, type Run } from "../domain/run.ts";
import { shownState } from "../domain/state.ts";
import { caveatsOf } from "./caveats.ts";
import { withCommands } from "./remedies.ts";

export function runNotice(run: Run): Notice {
  const { state, ticket } = run;
  const answer = state.reason.code === "answered" ? run.attempt.answer?.text : undefined;
  const words = questionOf(run) ?? answer ?? withCommands(state.reason, ticket.identifier);
  return {
    ticket: ticket.identifier,
    title: ticket.title,
    state: shownState(state),
    message: [...caveatsOf(run), words].join("\n"),
    url: (isIn(run, "in-review") && deliveryOf(run).pullRequest?.url) || ticket.url,
  };
}

export function holdNotice({ ticket: { identifier, title, url }, reason }: Wait): Notice {
  return { ticket: identifier, title, state: "held", message: withCommands(reason, identifier), url };
}
