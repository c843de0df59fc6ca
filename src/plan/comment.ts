import { LOCAL_HOST } from "../model/host.ts";
import type { Run } from "../model/run.ts";

const LONGEST_QUOTE = 4000;

/** A fenced block, so that an agent's or a tool's words can neither mention people nor load images. */
export function fenced(text: string): string {
  const shown = text.length > LONGEST_QUOTE ? `…${text.slice(-LONGEST_QUOTE)}` : text;
  const longestRun = Math.max(2, ...(shown.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${shown}\n${fence}`;
}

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
    ...(run.state === "waiting" && run.retryAt ? [`- Continues at: ${new Date(run.retryAt).toISOString()}`] : []),
    ...messageLines(run),
    ...(run.removal?.saved ?? []).map(({ ref }) => `- Saved on that machine: \`${ref}\``),
  ];
  const reason = run.reason === "" || run.attention?.question !== undefined ? [] : [fenced(run.reason)];
  return [`**crew: ${run.state}**`, ...reason, ...questionLines(run), facts.join("\n")].join("\n\n");
}

export function renderHold(reason: string): string {
  return `**crew: held**\n\n${fenced(reason)}`;
}
