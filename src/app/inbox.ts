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

/** A reason without the commands that it ends in, for where they are listed apart. */
function withoutRemedy(reason: string): string {
  return reason.replace(/[;.] (?:then run |look with )?`crew (?:resume|send|attach|cleanup|diff) .*$/s, "");
}

function inputNeed({ ticket, cause, question, dialog, reason, canOverrule }: RunView): Need {
  const text = question ?? withoutRemedy(reason);
  const attach = `crew attach ${ticket}`;
  switch (cause) {
    case "stall":
      return { kind: "stalled", text, commands: [attach, `crew pause ${ticket}`] };
    case "diverged":
      return { kind: "diverged", text, commands: [`crew status ${ticket}`] };
    case "stopped": {
      const last = canOverrule ? `crew approve ${ticket} --anyway` : `crew resume ${ticket}`;
      return { kind: "stopped", text, commands: [`crew send ${ticket} <text>`, last] };
    }
    default:
      return { kind: "question", text, commands: [dialog ? attach : `crew send ${ticket} <answer>`] };
  }
}

function stateNeed(run: RunView): Need | undefined {
  const { ticket, pullRequest } = run;
  const text = withoutRemedy(run.reason);
  const [resume, cleanup, diff] = [`crew resume ${ticket}`, `crew cleanup ${ticket}`, `crew diff ${ticket}`];
  switch (run.state) {
    case "needs-input":
      return inputNeed(run);
    case "awaiting-approval": {
      const commands = [diff, `crew approve ${ticket}`, `crew reject ${ticket} <why>`];
      return {
        kind: "approval",
        text: run.summary || (run.outcome === "passed" ? "its checks have passed" : "it awaits your approval"),
        commands,
      };
    }
    case "failed":
      return { kind: "failed", text, commands: run.cleanupBlocked ? [cleanup] : [`crew logs ${ticket}`, resume] };
    case "paused":
      return { kind: "paused", text, commands: [resume, cleanup] };
    case "in-review":
      return pullRequest === undefined
        ? { kind: "review", text, commands: [diff] }
        : {
            kind: "review",
            text: text.endsWith(pullRequest) ? "" : text,
            commands: [`gh pr view --web ${pullRequest}`],
          };
    default:
      return undefined;
  }
}

function runItems(run: RunView): InboxItem[] {
  const { ticket, title, since, caveats, lostMessage } = run;
  const lost: Need | undefined =
    lostMessage === undefined || run.state === "done"
      ? undefined
      : { kind: "undelivered", text: lostMessage, commands: [`crew attach ${ticket}`, `crew send ${ticket} <text>`] };
  return [stateNeed(run), lost].flatMap((need) =>
    need ? { ...need, ticket, title, since, caveats, url: (need.kind === "review" && run.pullRequest) || run.url } : [],
  );
}

/** What needs a person, most pressing first, and within a kind the longest waiting first. */
export function inboxOf({ runs, queue, damaged, expiring = [] }: CrewView): InboxItem[] {
  const items: InboxItem[] = [
    ...queue
      .filter(({ crowdedOut }) => crowdedOut)
      .slice(0, 1)
      .map(({ ticket, title, url, reason }): InboxItem => {
        const text = `${reason}. Move on those that nobody is working, or set orchestrator.countOthers to false.`;
        return { kind: "slots", ticket, title, url, since: undefined, text, commands: [`crew run --ticket ${ticket}`] };
      }),
    ...expiring.map(({ ticket, title = "", bytes, directory, expiresAt }): InboxItem => {
      const day = new Date(expiresAt).toISOString().slice(0, 10);
      const text = `${Math.ceil(bytes / 2 ** 20)} MB of bulky files that its cleanup kept in ${directory} will be deleted on ${day}`;
      return {
        kind: "expiring",
        ticket,
        title,
        url: undefined,
        since: undefined,
        text,
        commands: [`crew rescue restore ${ticket}`],
      };
    }),
    ...runs.flatMap(runItems),
    ...damaged.map(({ name, problem }): InboxItem => {
      const about = { ticket: name.toUpperCase(), title: "", url: undefined, since: undefined };
      return { kind: "damaged", ...about, text: problem, commands: [`crew cleanup ${name}`] };
    }),
    ...queue
      // The hold on a damaged record's ticket is the same matter.
      .filter(({ held, ticket }) => held && !damaged.some(({ name }) => name === ticket.toLowerCase()))
      .map(({ ticket, title, url, reason }): InboxItem => {
        const commands = [`crew run --ticket ${ticket}`];
        return { kind: "held", ticket, title, url, since: undefined, text: reason, commands };
      }),
  ];
  const rank = ({ kind }: InboxItem): number => INBOX_KINDS.indexOf(kind);
  return items.sort((one, other) => rank(one) - rank(other) || (one.since ?? "").localeCompare(other.since ?? ""));
}

/** The view's problems that are not items of the inbox. */
export function otherProblems({ problems, damaged }: CrewView): string[] {
  return problems.filter((text) => !damaged.some(({ problem }) => text.startsWith(problem)));
}
