import { proseLines } from "../domain/prose.ts";
import type { Ticket, TicketText } from "../domain/ticket.ts";
import { labelStatements, lineStatements, readStatement, type Statement } from "./repository-lines.ts";
import { asTyped, type Mention, type MentionFinder, mentionFinder, WORD } from "./repository-mentions.ts";
import { bareWords } from "./repository-words.ts";

export type RepositoryMatch = { repository: string } | { held: string };

/** What one ticket says by itself. */
interface Reading {
  named?: RepositoryMatch | undefined;
  /** From its links to things inside repositories. */
  linked?: RepositoryMatch | undefined;
  /** Repositories whose names it uses, perhaps as ordinary words. */
  doubtful?: string[];
}

const MAX_LISTED = 10;
const MAX_QUOTED_LENGTH = 80;

function listed(names: readonly string[]): string {
  const shown = names.slice(0, MAX_LISTED).join(", ");
  return names.length > MAX_LISTED ? `${shown} and ${names.length - MAX_LISTED} more` : shown;
}

function lineFor(repository: string | undefined): string {
  return `\`Repository: ${repository}\``;
}

/** Undefined for none. `remedy` takes the line that would settle a tie. */
function onlyOne(
  found: readonly string[],
  subject: string,
  remedy = (line: string): string => `Add a line for the right one, such as ${line}`,
): RepositoryMatch | undefined {
  const [repository, ...rivals] = new Set(found);
  if (repository === undefined) return undefined;
  if (rivals.length === 0) return { repository };
  const names = listed([repository, ...rivals].sort());
  return { held: `${subject} more than one repository: ${names}. ${remedy(lineFor(repository))}.` };
}

/** The known repositories that a mistyped or partial name is nearest to. */
function resembling(written: string, known: readonly string[]): string[] {
  const words = written.toLowerCase().match(/[\p{L}\p{N}_-]{3,}/gu) ?? [];
  const letters = (word: string): string => [...new Set(word)].sort().join("");
  return known.filter((entry) => {
    const name = entry.toLowerCase().split("/").at(-1) ?? "";
    return words.some((word) => word.includes(name) || name.includes(word) || letters(word) === letters(name));
  });
}

function stated(statements: Statement[], subject: string, known: readonly string[]): RepositoryMatch | undefined {
  const unknown = statements.find(({ repositories }) => repositories.length === 0);
  if (unknown === undefined) {
    const all = statements.flatMap(({ repositories }) => repositories);
    return onlyOne(all, `${subject} names`, (line) => `Keep only one full name, as in ${line}`);
  }
  const written = unknown.written.slice(0, MAX_QUOTED_LENGTH);
  const [likely] = resembling(written, known);
  const remedy = likely ? `If ${likely} is meant, write ${lineFor(likely)}. Otherwise name` : "Name";
  return {
    held: `${subject} gives "${written}", which is no known repository. ${remedy} one of ${listed(known)}, or add it to workspace.knownRepositories.`,
  };
}

function read(ticket: TicketText, who: string, known: readonly string[], find: MentionFinder): Reading {
  const [title, description] = [asTyped(ticket.title), asTyped(ticket.description)];
  const lines = proseLines(description);
  const explicit =
    stated(lineStatements(title, lines, find), `${who}'s Repository line`, known) ??
    stated(labelStatements(ticket.labels, find), `${who}'s repo label`, known);
  if (explicit) return { named: explicit };

  const mentions = [...new Set(`${title}\n${description}`.match(WORD))].flatMap(find);
  const inForm = (wanted: Mention["form"]): string[] =>
    mentions.filter(({ form }) => form === wanted).map(({ repository }) => repository);
  const words = [title, lines.join("\n")].map((text) => bareWords(text, find));
  return {
    named:
      onlyOne(inForm("full"), `${who} names`) ??
      onlyOne(
        words.flatMap(({ clear }) => clear),
        `${who} names`,
      ),
    linked: onlyOne(inForm("inside"), `${who} only links into`),
    doubtful: words.flatMap(({ doubtful }) => doubtful),
  };
}

/** The known repository that a ticket names, or why the ticket is held. Never guesses. */
export function matchRepository(
  ticket: TicketText & Pick<Ticket, "ancestors">,
  known: readonly string[],
): RepositoryMatch {
  const find = mentionFinder(known);
  const readings: Reading[] = [];
  for (const each of [{ ...ticket, identifier: undefined }, ...(ticket.ancestors ?? [])]) {
    const reading = read(each, each.identifier ? `Parent ticket ${each.identifier}` : "The ticket", known, find);
    if (reading.named) return reading.named;
    readings.push(reading);
  }
  const linked = readings.find((reading) => reading.linked)?.linked;
  if (linked) return linked;

  const likely = [...new Set(known.length === 1 ? known : readings.flatMap(({ doubtful = [] }) => doubtful))];
  const remedy =
    likely.length === 1
      ? `If ${likely[0]} is meant, add the line ${lineFor(likely[0])}. Otherwise name`
      : `Add a line such as ${lineFor(likely[0] ?? known[0])}. It may name`;
  const choices = listed([...new Set([...likely, ...known])]);
  return {
    held: `The ticket names no known repository. ${remedy} one of ${choices}, or another that you add to workspace.knownRepositories.`,
  };
}

/** The known repository that a value such as that of `--repo` names, if it names just one. */
export function repositoryNamed(value: string, known: readonly string[]): string | undefined {
  const [repository, rival] = new Set(readStatement(value, mentionFinder(known)).repositories);
  return rival === undefined ? repository : undefined;
}

/** The known repository that a text clearly names, if it names just one. A link into one is not enough. */
export function repositoryInText(description: string, known: readonly string[]): string | undefined {
  const { named } = read({ title: "", description, labels: [] }, "", known, mentionFinder(known));
  return named && "repository" in named ? named.repository : undefined;
}
