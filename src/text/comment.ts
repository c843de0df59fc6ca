// What crew writes on a ticket, for someone who has the tracker in front of them and no terminal.
import { LOCAL_HOST } from "../domain/host.ts";
import type { Reason, RemedyAction } from "../domain/reason.ts";
import { causeOf, checkoutOf, isIn, isMerged, isTurnOver, questionOf, type Run } from "../domain/run.ts";
import { type RunState, shownState } from "../domain/state.ts";
import { caveatsOf, standingRound } from "./caveats.ts";
import { asProse, asSentence } from "./ticket-prose.ts";
import { plural } from "./units.ts";

const MAX_QUOTED = 4000;
const MAX_FILES_NAMED = 10;

const HEADLINES: Record<RunState, string> = {
  preparing: "An agent is getting ready to work on this",
  working: "An agent is working on this",
  "needs-input": "The work has stopped, and needs someone to look",
  verifying: "The agent has finished, and its work is being checked",
  "awaiting-approval": "The work is waiting for approval",
  "in-review": "The work is ready for review",
  waiting: "The work will go on shortly",
  paused: "The work is paused",
  failed: "The work has failed",
  done: "crew is done with this ticket",
};

/** A remedy that only looks at something on the machine is left out. */
const REMEDIES: Partial<Record<RemedyAction, string>> = {
  send: "Reply to tell the agent what to do.",
  approve: "Reply `@crew approve` to deliver it.",
  reject: "To send it back, reply `@crew reject` and say why.",
  overrule: "Reply `@crew approve anyway` to overrule this.",
  pause: "Reply `@crew pause` to stop it for now.",
  resume: "Reply `@crew resume` to continue.",
  retry: "Reply `@crew resume` to try again.",
  cleanup: "Closing the ticket saves the work and clears it away.",
};

function remediesOnTicket({ remedies }: Reason): string {
  return remedies.flatMap(({ action, ticket }) => (ticket === undefined && REMEDIES[action]) || []).join(" ");
}

function quoted(text: string): string {
  return asProse(text.length > MAX_QUOTED ? `…${text.slice(-MAX_QUOTED)}` : text);
}

export function isAsking(run: Run): boolean {
  return causeOf(run) === "question" || causeOf(run) === "lead";
}

function headline(run: Run): string {
  if (isAsking(run)) return "The work is waiting for the answer to a question";
  if (run.state.reason.code === "answered") return "The agent's answer is ready for review";
  return isIn(run, "in-review") && isMerged(run) ? "The work is merged" : HEADLINES[shownState(run.state)];
}

function messageLines({ attempt }: Run): string[] {
  const count = (...states: string[]): number =>
    attempt.messages.filter(({ from, state }) => from !== "crew" && states.includes(state)).length;
  const counts = { delivered: count("delivered"), waiting: count("queued", "sent"), undelivered: count("undelivered") };
  const parts = Object.entries(counts).flatMap(([word, number]) => (number > 0 ? [`${number} ${word}`] : []));
  return parts.length === 0 ? [] : [`- Messages to the agent: ${parts.join(", ")}`];
}

/** For work that no pull request shows. */
function changeLines(run: Run): string[] {
  const files = checkoutOf(run).change?.files ?? [];
  const isUnpushed = run.attempt.wantsAnswer === true && isIn(run, "in-review");
  if (files.length === 0 || !(isUnpushed || isIn(run, "awaiting-approval"))) return [];
  const names = files.slice(0, MAX_FILES_NAMED).map((file) => `\`${file.replace(/[`\r\n]/g, " ")}\``);
  const more = files.length > MAX_FILES_NAMED ? ` and ${plural(files.length - MAX_FILES_NAMED, "other")}` : "";
  const what = isUnpushed ? "Changed but not pushed, as the ticket asks for an answer" : "Changed";
  return [asProse(`- ${what}: ${names.join(", ")}${more}`)];
}

function facts(run: Run, machine: string): string[] {
  const { state, host } = run;
  const { worktree, repository, removal, delivery, wantedBase } = checkoutOf(run);
  const isLater = state.name === "waiting" && state.retryAt > state.since + 1000;
  const when = isLater && new Date(state.retryAt).toISOString().replace(/T(.{5}).*/, " $1 UTC");
  const from = wantedBase === undefined ? "" : `, from \`${wantedBase}\``;
  return [
    ...(delivery.pullRequest ? [`- Pull request: ${delivery.pullRequest.url}`] : []),
    ...changeLines(run),
    ...(when ? [`- Continues at: ${when}`] : []),
    ...(worktree ? [`- Branch: \`${worktree.branch}\` in \`${repository}\`${from}`] : []),
    `- Agent: \`${run.attempt.agent}\` on \`${machine}\`${host === LOCAL_HOST ? "" : `, on the runner \`${host}\``}`,
    ...messageLines(run),
    ...(removal?.saved ?? []).map(({ ref }) => `- Saved on that machine: \`${ref}\``),
  ];
}

function why(run: Run): string {
  const { code, message } = run.state.reason;
  if (isAsking(run)) return "It is asked in a comment of its own.";
  if (code === "answered") return "It is in a comment of its own.";
  if (code === "approval") return message === "passed" ? "Its checks passed." : "";
  const url = checkoutOf(run).delivery.pullRequest?.url;
  return url !== undefined && message.endsWith(url) ? "" : asSentence(message);
}

/** The run's comment on its ticket. It holds no clock, so it is rewritten only when something has happened. */
export function renderComment(run: Run, machine: string): string {
  const { state, attempt } = run;
  // With no pull request or answer to carry them, the agent's last words go here.
  const isCarried = checkoutOf(run).delivery.pullRequest !== undefined || attempt.reported.answer !== undefined;
  const summary = isTurnOver(run) && !isCarried && !isIn(run, "verifying") ? attempt.summary : undefined;
  const unverified = standingRound(run)?.outcome === "unverified" ? ", but is unverified" : "";
  return [
    `**${headline(run)}${unverified}.**`,
    why(run),
    ...caveatsOf(run).map((caveat) => asSentence(`Note: ${caveat}`)),
    summary && `The agent said:\n\n${quoted(summary)}`,
    remediesOnTicket(state.reason),
    facts(run, machine).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function renderHold(reason: string): string {
  return `**This ticket is held, so no agent has started on it.**\n\n${asSentence(reason.replace(/^(has|now) /, "It $&"))}`;
}

export function renderQuestion(run: Run, machine: string): string {
  const { state, ticket } = run;
  const question = questionOf(run);
  const how =
    state.name === "needs-input" && state.dialog
      ? `It is asking in its terminal, where a reply cannot reach. To answer, run \`crew attach ${ticket.identifier}\` on \`${machine}\`.`
      : "Reply to answer, and the work goes on.";
  const opening = `The ${causeOf(run) === "lead" ? "lead" : "agent"} has a question`;
  return question ? `${opening}:\n\n${quoted(question)}\n\n${how}` : `${opening}. ${how}`;
}

export function renderAnswer(answer: string): string {
  return `**The agent's answer**\n\n${asProse(answer)}\n\nReply to ask it more.`;
}

/** For a command in a comment that was not carried out. */
export function renderRefusal(run: Run, command: string, because: string): string {
  const now = [`${headline(run)}.`, remediesOnTicket(run.state.reason)].join(" ").trim();
  return `crew did not ${command} this, because ${because}. ${now}`;
}
