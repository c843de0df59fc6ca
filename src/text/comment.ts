import { LOCAL_HOST } from "../domain/host.ts";
import { checkoutOf, isIn, isTurnOver, questionOf, type Run } from "../domain/run.ts";
import { shownState } from "../domain/state.ts";
import { caveatsOf, standingRound } from "./caveats.ts";
import { fenced } from "./fence.ts";
import { remediesOnTicket } from "./remedies.ts";

function messageLines({ attempt }: Run): string[] {
  const count = (...states: string[]): number =>
    attempt.messages.filter(({ from, state }) => from !== "crew" && states.includes(state)).length;
  const counts = { delivered: count("delivered"), waiting: count("queued", "sent"), undelivered: count("undelivered") };
  const parts = Object.entries(counts).flatMap(([word, number]) => (number > 0 ? [`${number} ${word}`] : []));
  return parts.length === 0 ? [] : [`- Messages: ${parts.join(", ")}`];
}

function facts(run: Run, machine: string): string[] {
  const { state, host } = run;
  const { worktree, repository, removal, delivery } = checkoutOf(run);
  const isLater = state.name === "waiting" && state.retryAt > state.since + 1000;
  return [
    `- Machine: \`${machine}\`${host === LOCAL_HOST ? "" : `, on the runner \`${host}\``}`,
    `- Agent: \`${run.attempt.agent}\``,
    ...(worktree ? [`- Branch: \`${worktree.branch}\` in \`${repository}\``] : []),
    ...(isLater ? [`- Continues at: ${new Date(state.retryAt).toISOString()}`] : []),
    ...(delivery.pullRequest ? [`- Pull request: ${delivery.pullRequest.url}`] : []),
    ...messageLines(run),
    ...(removal?.saved ?? []).map(({ ref }) => `- Saved on that machine: \`${ref}\``),
  ];
}

/** The run's comment on its ticket. It holds no clock, so it is rewritten only when something has happened. */
export function renderComment(run: Run, machine: string): string {
  const { state, attempt } = run;
  const { pullRequest } = checkoutOf(run).delivery;
  const why = questionOf(run) ?? (state.reason.message === pullRequest?.url ? "" : state.reason.message);
  // With no pull request to carry them, the agent's last words go here.
  const summary = isTurnOver(run) && !pullRequest && !isIn(run, "verifying") ? attempt.summary : undefined;
  const caveats = caveatsOf(run).join("\n");
  return [
    `**crew: ${shownState(state)}${standingRound(run)?.outcome === "unverified" ? ", unverified" : ""}**`,
    caveats && fenced(caveats),
    why && fenced(why),
    remediesOnTicket(state.reason, run.ticket.identifier),
    summary && `The agent said:\n\n${fenced(summary)}`,
    facts(run, machine).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function renderHold(reason: string): string {
  return `**crew: held**\n\n${fenced(reason)}`;
}
