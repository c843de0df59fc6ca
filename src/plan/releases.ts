// How a reply on a ticket settles what its own text and labels leave open.
import { AGENT_LABEL_PREFIX, agentLabels, type Ticket } from "../domain/ticket.ts";
import { repositoryInText, repositoryNamed } from "./repository.ts";
import { asTyped, mentionFinder, WORD } from "./repository-mentions.ts";

/** Up to this many words, a reply that has a name in it is about that name. */
const MAX_SHORT_REPLY = 8;
const DOUBT = /\?|\b(not|no|never|maybe|perhaps|unsure|except|\w+n['’]t)\b/i;

/** What the latest reply that chooses anything chooses. One that asks or denies does not. */
function latestChoice(ticket: Ticket, choose: (reply: string, words: string[]) => string[]): string | undefined {
  for (const reply of (ticket.replies ?? []).toReversed().map(asTyped)) {
    const words = reply.match(WORD) ?? [];
    const [choice, rival] = new Set(choose(reply, words.length > MAX_SHORT_REPLY || DOUBT.test(reply) ? [] : words));
    if (choice !== undefined && rival === undefined) return choice;
  }
  return undefined;
}

export function repositoryInReplies(ticket: Ticket, known: readonly string[]): string | undefined {
  if (ticket.replies === undefined) return undefined;
  const find = mentionFinder(known);
  return latestChoice(ticket, (reply, words) => {
    const isStated = !DOUBT.test(reply) || /\brepo(sitory)?\W{0,3}:/i.test(reply);
    const named = isStated && (repositoryInText(reply, known) ?? repositoryNamed(reply, known));
    return named ? [named] : words.flatMap(find).map(({ repository }) => repository);
  });
}

/** Of several agents' labels, keeps the one that a reply names. */
export function withChosenAgent(ticket: Ticket): Ticket {
  const rivals = agentLabels(ticket).filter((label) => label !== `${AGENT_LABEL_PREFIX}remote`);
  if (rivals.length < 2) return ticket;
  const chosen = latestChoice(ticket, (_, words) => {
    const names = words.map((word) => word.toLowerCase().replace(/[.:]$/, ""));
    return rivals.filter((label) => names.includes(label) || names.includes(label.slice(AGENT_LABEL_PREFIX.length)));
  });
  if (chosen === undefined) return ticket;
  return { ...ticket, labels: ticket.labels.filter((label) => label === chosen || !rivals.includes(label)) };
}
