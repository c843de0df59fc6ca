import { because, type Reason } from "../domain/reason.ts";
import { commandFor } from "../text/remedies.ts";
import type { CrewView, RunView } from "./view.ts";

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
  /** What answers it, the likeliest first. `<words>` are for the person to fill in. */
  commands: string[];
}

type Need = Pick<InboxItem, "kind" | "text" | "commands">;

function commandsFor({ remedies }: Reason, ticket: string): string[] {
  return remedies.length === 0 ? [`crew status ${ticket}`] : remedies.map((remedy) => commandFor(remedy, ticket));
}

function stateNeed({ ticket, state, why, cause, question, summary, pullRequest }: RunView): Need | undefined {
  const need = { text: question ?? why.message, commands: commandsFor(why, ticket) };
  if (cause === "stall") return { ...need, kind: "stalled" };
  if (cause !== undefined) return { ...need, kind: cause === "lead" ? "question" : cause };
  if (state === "awaiting-approval") return { ...need, kind: "approval", text: summary || need.text };
  if (state === "failed" || state === "paused") return { ...need, kind: state };
  if (state !== "in-review") return undefined;
  if (pullRequest === undefined) return { ...need, kind: "review", commands: [`crew diff ${ticket}`] };
  return {
    kind: "review",
    text: need.text.endsWith(pullRequest) ? "" : need.text,
    commands: [`gh pr view --web ${pullRequest}`],
  };
}

function runItems(run: RunView): InboxItem[] {
  const { ticket, title, since, caveats, lostMessage } = run;
  const lost: Need | undefined =
    lostMessage === undefined || run.state === "done"
      ? undefined
      : {
          kind: "undelivered",
          text: lostMessage,
          commands: commandsFor(because("undelivered", "", "attach", "send"), ticket),
        };
  return [stateNeed(run), lost].flatMap((need) =>
    need ? { ...need, ticket, title, since, caveats, url: (need.kind === "review" && run.pullRequest) || run.url } : [],
  );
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
      .map((each) =>
        ageless(each, { kind: "held", text: each.reason, commands: [`crew run --ticket ${each.ticket}`] }),
      ),
  ];
  const rank = ({ kind }: InboxItem): number => INBOX_KINDS.indexOf(kind);
  return items.sort((one, other) => rank(one) - rank(other) || (one.since ?? "").localeCompare(other.since ?? ""));
}

/** The view's problems that are not items of the inbox. */
export function otherProblems({ problems, damaged }: CrewView): string[] {
  return problems.filter((text) => !damaged.some(({ problem }) => text.startsWith(problem)));
}
