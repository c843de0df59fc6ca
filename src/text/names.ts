// The title of a run's pull request, and the name of its branch.
import type { Run } from "../domain/run.ts";

const MAX_TITLE = 250;
/** commitlint's usual limit on a subject, less the ` (#12345)` that a squash merge adds. */
const MAX_CONVENTIONAL_TITLE = 91;
const MAX_SLUG = 40;
/** In the order in which one commit's type speaks for a whole branch. */
const TYPES = ["feat", "fix", "perf", "refactor", "revert", "build", "ci", "docs", "test", "style", "chore"];
const CONVENTIONAL = new RegExp(`^(${TYPES.join("|")})(\\([^()]+\\))?(!)?: +(?=\\S)`, "i");
const TYPE_BY_WORDS: [string, RegExp][] = [
  ["feat", /^(add|allow|support|implement)\b/i],
  ["docs", /^document\b|\b(readme|docs|documentation)\b/i],
  ["fix", /\b(fix\w*|bug|crash\w*|broken|fail(s|ing)|wrong|regression)\b/i],
  ["refactor", /^(refactor|rename|extract|simplify)\b/i],
  ["chore", /^(bump|upgrade)\b/i],
];
const FEWEST_SUBJECTS = 2;
const HABIT_SHARE = 0.6;

export interface Habits {
  conventional: boolean;
  /** Of the branch's own commits, oldest first. */
  subjects: readonly string[];
}

export function areConventional(subjects: readonly string[]): boolean {
  const count = subjects.filter((subject) => CONVENTIONAL.test(subject)).length;
  return count >= FEWEST_SUBJECTS && count >= HABIT_SHARE * subjects.length;
}

/** One pass, so that a title's own `{{...}}` stays as it was written. */
function filled(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (whole, name: string) => values[name] ?? whole);
}

function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "");
  return `${kept.replace(/ \S{0,20}$/, "")}…`;
}

/** The ticket's own prefix counts first, then the commits', then a guess from the title's words. */
function prefixOf(title: string, subjects: readonly string[]): { type: string; scope: string; breaking: string } {
  const found = subjects.map((subject) => CONVENTIONAL.exec(subject)).filter((match) => match !== null);
  const leading = TYPES.map((type) => found.find((match) => match[1]?.toLowerCase() === type)).find(Boolean);
  const guess = TYPE_BY_WORDS.find(([, words]) => words.test(title))?.[0] ?? "feat";
  const [, type = guess, scope = "", breaking = ""] = CONVENTIONAL.exec(title) ?? leading ?? [];
  return { type: type.toLowerCase(), scope, breaking: found.some((match) => match[3]) ? "!" : breaking };
}

export function pullRequestTitle(ticket: Run["ticket"], template: string | undefined, habits: Habits): string {
  const title = ticket.title.replace(/\s+/g, " ").trim();
  const { type, scope, breaking } = prefixOf(title, habits.subjects);
  const bare = title.replace(CONVENTIONAL, "");
  if (template !== undefined || !habits.conventional) {
    const values = { ticket: ticket.identifier, title: template?.includes("{{type}}") ? bare : title, type };
    return shortened(filled(template ?? "{{ticket}}: {{title}}", values), MAX_TITLE);
  }
  // A name such as API or GitHub keeps its capitals.
  const subject = bare
    .replace(/^\p{Lu}(?=\p{Ll}*(?![\p{L}\p{N}]))/u, (first) => first.toLowerCase())
    .replace(/\.$/, "");
  const [before, after] = [`${type}${scope}${breaking}: `, ` (${ticket.identifier})`];
  return before + shortened(subject, Math.max(20, MAX_CONVENTIONAL_TITLE - before.length - after.length)) + after;
}

function slug(text: string): string {
  const words =
    text
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const characters = [...words.join("-")];
  if (characters.length <= MAX_SLUG) return characters.join("");
  const kept = characters.slice(0, MAX_SLUG + 1).join("");
  return kept.replace(/-[^-]*$|.$/u, "");
}

/** `usual` is the name that it would otherwise have: the user's name as git accepts it, a hyphen, and the run's. */
export function branchFrom(template: string, { name, ticket }: Pick<Run, "name" | "ticket">, usual: string): string {
  const user = usual.slice(0, -name.length - 1).replace(/\.(lock)?$/, "");
  return filled(template, { user, ticket: name, title: slug(ticket.title) || "work" });
}
