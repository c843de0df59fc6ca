import { CrewError } from "../../../domain/errors.ts";
import { proseLines } from "../../../domain/prose.ts";
import type { TicketStatus } from "../../../domain/ticket.ts";
import { readFrontMatter } from "./front-matter.ts";

/** What a ticket's file says. */
export interface Fields {
  title: string | undefined;
  description: string;
  status: TicketStatus;
  statusName: string;
  labels: string[];
  priority: number;
  createdAt: number | undefined;
  /** As written. */
  blockers: string[];
  parents: string[];
  header?: string | undefined;
  assignee?: string | undefined;
}

const STATUS_WORDS: [TicketStatus, RegExp][] = [
  ["todo", /^(todo|open|ready)$/],
  ["inProgress", /^(inprogress|doing|started|wip)$/],
  ["inReview", /^(in)?review$/],
  ["terminal", /^(done|closed|completed?|cancell?ed|duplicate|wontfix|wontdo)$/],
  [
    "backlog",
    /^((in)?backlog(ged)?|draft|(needs|in)?triage|icebox(ed)?|blocked|(on)?hold|held|paused?|later|someday|parked|deferred|postponed|waiting|ideas?)$/,
  ],
  ["other", /^((in)?(qa|test|testing))$/],
];
const PRIORITY_WORDS = [
  /^(none|no ?priority|null|~|)$/,
  /^(urgent|critical|p0)$/,
  /^high$/,
  /^(medium|normal)$/,
  /^low$/,
];
const BLOCKER_KEYS = ["blockers", "blocker", "blockedby", "dependson", "depends", "dependencies", "requires", "after"];
const NOTHING = /^(none|null|~|-|n\/a|)$/i;

export function statusNamed(name: string): TicketStatus | undefined {
  const word = name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return STATUS_WORDS.find(([, words]) => words.test(word))?.[0];
}

function readPriority(written: string): number {
  const word = written.toLowerCase();
  const digit = /^p?([0-4])(\.0)?$/.exec(word)?.[1];
  const named = PRIORITY_WORDS.findIndex((words) => words.test(word));
  if (named >= 0) return named;
  if (digit !== undefined) return Number(digit);
  throw new CrewError(`its priority "${written}" is not urgent, high, medium, low, none or 0 to 4`);
}

function firstHeading(description: string): string | undefined {
  const heading = proseLines(description).find(
    (line, index, lines) => /^ {0,3}#{1,6}\s+\S/.test(line) || (line && /^={2,}\s*$/.test(lines[index + 1] ?? "")),
  );
  return heading
    ?.trim()
    .replace(/^#+\s|\s#+$/g, "")
    .trim();
}

export function readFields(text: string): Fields {
  const { fields, body } = readFrontMatter(text);
  const values = (...keys: string[]): string[] =>
    keys.flatMap((key) =>
      [fields.get(key) ?? []].flat(3).map((value: { repo?: unknown } | null) => {
        // YAML reads the label `repo: shop` as a mapping.
        if (typeof value === "object" && typeof value?.repo === "string") return `repo:${value.repo}`;
        if (typeof value === "object" && value !== null)
          throw new CrewError(`its ${key} is not text or a list of text`);
        return String(value ?? "").trim();
      }),
    );
  const single = (...keys: string[]): string => {
    const [value = "", extra] = values(...keys);
    if (extra !== undefined) throw new CrewError(`it has more than one ${keys[0]}`);
    return value;
  };
  const list = (separator: RegExp, ...keys: string[]): string[] =>
    values(...keys)
      .flatMap((value) => value.split(separator).map((item) => item.trim().replace(/^#/, "")))
      .filter((item) => !NOTHING.test(item));

  const statusName = single("status", "state") || "todo";
  const status = statusNamed(statusName);
  if (!status) {
    throw new CrewError(`its status "${statusName}" is not backlog, todo, in-progress, in-review, done or canceled`);
  }
  return {
    title: single("title") || firstHeading(body),
    description: body,
    status,
    statusName,
    labels: [
      ...list(/[,;]|(?<!repo:)\s/i, "labels", "label", "tags"),
      ...list(/[,;]/, "repo", "repository").map((name) => `repo:${name}`),
    ].map((label) => label.toLowerCase()),
    priority: readPriority(single("priority")),
    createdAt: Date.parse(/^\d{4}-\d\d-\d\d.*/.exec(single("created"))?.[0] ?? "") || undefined,
    blockers: list(/[,;]/, ...BLOCKER_KEYS),
    parents: list(/[,;]/, "parent"),
    header: [
      ...values("base", "basebranch", "targetbranch").map((branch) => `Base: ${branch}`),
      ...values("deliver").map((what) => `Deliver: ${what}`),
    ].join("\n"),
    // Other tools keep more than a name here, and that is no reason to hold a ticket.
    assignee: [fields.get("assignee"), fields.get("assignees")].flat().find((each) => typeof each === "string"),
  };
}
