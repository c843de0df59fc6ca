import type { Remedy } from "../domain/reason.ts";
import { checkoutOf, runName } from "../domain/run.ts";
import { commandFor } from "../text/remedies.ts";
import type { Crew } from "./crew.ts";
import { statOf } from "./diff.ts";
import type { CrewView, QueuedView, RunView } from "./view.ts";
import { type WorkFacts, workFactsOf } from "./work-facts.ts";

/** Most pressing first: an agent is idle until the first few are answered. */
const INBOX_KINDS = [
  "question",
  "approval",
  "stalled",
  "diverged",
  "stopped",
  "failed",
  "undelivered",
  "damaged",
  "slots",
  "held",
  "paused",
  "review",
  "expiring",
] as const;
export type InboxKind = (typeof INBOX_KINDS)[number];

/** Something that only a person can move on. */
export interface InboxItem {
  kind: InboxKind;
  ticket: string;
  title: string;
  /** The pull request to review, or else the ticket. */
  url: string | undefined;
  /** RFC 3339. */
  since: string | undefined;
  /** The question, or why it needs a person. */
  text: string;
  /** Of the work that is on offer. */
  caveats?: string[];
  /** For a run that has commits. */
  work?: WorkFacts;
  /** What answers it, the likeliest first. `<words>` are for the person to fill in. */
  commands: string[];
}

type Need = Pick<InboxItem, "kind" | "text" | "commands">;

/** A reason is written once, so what it offers is checked against the run as it is now. */
function canWork({ action }: Remedy, { agentOpen, changedFiles }: RunView): boolean {
  if (action === "attach") return agentOpen === true;
  if (action === "logs") return agentOpen !== undefined;
  return action !== "diff" || changedFiles.length > 0;
}

function commandsFor(run: RunView, remedies: readonly Remedy[]): string[] {
  const usable = remedies.filter((remedy) => canWork(remedy, run));
  return usable.length === 0 ? [`crew status ${run.ticket}`] : usable.map((remedy) => commandFor(remedy, run.ticket));
}

function stateNeed(run: RunView): Need | undefined {
  const { state, why, cause, question, summary, pullRequest } = run;
  const need = { text: question ?? why.message, commands: commandsFor(run, why.remedies) };
  if (cause === "stall") return { ...need, kind: "stalled" };
  if (cause !== undefined) return { ...need, kind: cause === "lead" ? "question" : cause };
  if (state === "awaiting-approval") return { ...need, kind: "approval", text: summary ?? "" };
  if (state === "failed" || state === "paused") return { ...need, kind: state };
  if (state !== "in-review") return undefined;
  const action = run.why.code === "answered" ? "send" : "diff";
  if (pullRequest === undefined) return { ...need, kind: "review", commands: commandsFor(run, [{ action }]) };
  return {
    kind: "review",
    text: need.text.endsWith(pullRequest) ? "" : need.text,
    commands: [`gh pr view --web ${pullRequest}`],
  };
}

function runItems(run: RunView): InboxItem[] {
  if (run.ending) return [];
  const { ticket, title, since, caveats, lostMessage, url } = run;
  const about = { ticket, title, since, caveats, url };
  const need = stateNeed(run);
  const items: InboxItem[] = need
    ? [{ ...need, ...about, url: (need.kind === "review" && run.pullRequest) || url, work: workFactsOf(run) }]
    : [];
  if (lostMessage === undefined || run.cleanupBlocked) return items;
  const commands = commandsFor(run, [{ action: "attach" }, { action: "send" }]);
  return [...items, { kind: "undelivered", text: lostMessage, commands, ...about }];
}

/** Most holds last until the ticket is edited, and starting it by name would only be refused. */
function holdNeed({ ticket, why: { message, remedies } }: QueuedView): Need {
  // A tracker's own words name this command where it is the answer.
  const start = commandFor({ action: "start" }, ticket);
  const commands = [
    ...remedies.map((remedy) => commandFor(remedy, ticket)),
    ...(message.includes(start) ? [start] : []),
  ];
  return { kind: "held", text: message, commands };
}

/** An item that is about no run's state, and so has no age. */
function ageless({ ticket, title = "", url }: { ticket: string; title?: string; url?: string }, need: Need): InboxItem {
  return { ...need, ticket, title, url, since: undefined };
}

/** What needs a person, most pressing first, and within a kind the longest waiting first. */
export function inboxOf({ runs, queue, damaged, expiring = [] }: CrewView): InboxItem[] {
  const items = [
    ...queue
      .filter(({ why }) => why.code === "crowded-out")
      .slice(0, 1)
      .map((queued) => {
        const text = `${queued.why.message}. Move on those that nobody is working, or set orchestrator.countOthers to false.`;
        return ageless(queued, { kind: "slots", text, commands: [`crew run --ticket ${queued.ticket}`] });
      }),
    ...expiring.map(({ ticket, title, bytes, directory, expiresAt }) => {
      const day = new Date(expiresAt).toISOString().slice(0, 10);
      const text = `${Math.ceil(bytes / 2 ** 20)} MB of bulky files that its cleanup kept in ${directory} will be deleted on ${day}`;
      return ageless({ ticket, title }, { kind: "expiring", text, commands: [`crew rescue restore ${ticket}`] });
    }),
    ...runs.flatMap(runItems),
    ...damaged.map(({ name, problem }) =>
      ageless({ ticket: name.toUpperCase() }, { kind: "damaged", text: problem, commands: [`crew cleanup ${name}`] }),
    ),
    ...queue
      // The hold on a damaged record's ticket is the same matter.
      .filter(({ held, ticket }) => held && !damaged.some(({ name }) => name === ticket.toLowerCase()))
      .map((each) => ageless(each, holdNeed(each))),
  ];
  const rank = ({ kind }: InboxItem): number => INBOX_KINDS.indexOf(kind);
  return items.sort((one, other) => rank(one) - rank(other) || (one.since ?? "").localeCompare(other.since ?? ""));
}

/** Counting lines costs a process for each item. One that cannot be counted keeps its number of files. */
export function withSizes(crew: Crew, items: readonly InboxItem[]): Promise<InboxItem[]> {
  const runs = new Map(crew.runs.list().runs.map((run) => [runName(run.ticket.identifier), run]));
  const sized = items.map(async (item) => {
    const run = runs.get(runName(item.ticket));
    const change = run && checkoutOf(run).change;
    const stat = item.work && change && (await statOf(crew, run, change).catch(() => undefined));
    if (!item.work || !stat) return item;
    return { ...item, work: { ...item.work, files: stat.files.length, added: stat.added, removed: stat.removed } };
  });
  return Promise.all(sized);
}

/** The view's problems that are not items of the inbox. */
export function otherProblems({ problems, damaged }: CrewView): string[] {
  return problems.filter((text) => !damaged.some(({ problem }) => text.startsWith(problem)));
}
