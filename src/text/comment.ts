import { LOCAL_HOST } from "../domain/host.ts";
import type { Run } from "../domain/run.ts";
import { caveatsOf, standingRound } from "../plan/rounds/caveats.ts";
import { fenced } from "./fence.ts";

function messageLines({ messages }: Run): string[] {
  const count = (...states: string[]): number =>
    messages.filter(({ from, state }) => from !== "crew" && states.includes(state)).length;
  const counts = { delivered: count("delivered"), waiting: count("queued", "sent"), undelivered: count("undelivered") };
  const parts = Object.entries(counts).flatMap(([word, number]) => (number > 0 ? [`${number} ${word}`] : []));
  return parts.length === 0 ? [] : [`- Messages: ${parts.join(", ")}`];
}

function questionLines({ attention, ticket }: Run): string[] {
  if (attention?.question === undefined) return [];
  const how = attention.dialog
    ? `It is a dialog in the agent's terminal. Answer it there: \`crew attach ${ticket.identifier}\``
    : "Reply in this thread to answer.";
  return [fenced(attention.question), how];
}

/** The run's comment on its ticket. It holds no clock, so it is rewritten only when something has happened. */
export function renderComment(run: Run, machine: string): string {
  const facts = [
    `- Machine: \`${machine}\`${run.host === LOCAL_HOST ? "" : `, on the runner \`${run.host}\``}`,
    `- Agent: \`${run.model}\``,
    ...(run.worktree ? [`- Branch: \`${run.worktree.branch}\` in \`${run.repository}\``] : []),
    ...(run.state === "waiting" && run.retryAt && run.retryAt > run.since + 1000
      ? [`- Continues at: ${new Date(run.retryAt).toISOString()}`]
      : []),
    ...(run.pullRequest ? [`- Pull request: ${run.pullRequest.url}`] : []),
    ...messageLines(run),
    ...(run.removal?.saved ?? []).map(({ ref }) => `- Saved on that machine: \`${ref}\``),
  ];
  const saidElsewhere = run.attention?.question !== undefined || run.reason === run.pullRequest?.url;
  const reason = run.reason === "" || saidElsewhere ? [] : [fenced(run.reason)];
  // With no pull request to carry them, the agent's last words go here.
  const summary =
    run.summary && run.turnOver && !run.pullRequest && run.state !== "verifying"
      ? ["The agent said:", fenced(run.summary)]
      : [];
  const caveats = caveatsOf(run);
  const heading = `**crew: ${run.state}${standingRound(run)?.outcome === "unverified" ? ", unverified" : ""}**`;
  return [
    heading,
    ...(caveats.length > 0 ? [fenced(caveats.join("\n"))] : []),
    ...reason,
    ...questionLines(run),
    ...summary,
    facts.join("\n"),
  ].join("\n\n");
}

export function renderHold(reason: string): string {
  return `**crew: held**\n\n${fenced(reason)}`;
}
