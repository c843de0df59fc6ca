// The lines of a ticket that say how it is to be worked: `Base: release/1.2` and `Deliver: answer`.
import { isRefName } from "../domain/config/core.ts";
import { proseLines } from "../domain/prose.ts";
import type { Ticket, TicketText } from "../domain/ticket.ts";
import { keyedLine } from "./repository-lines.ts";
import { asTyped } from "./repository-mentions.ts";

const BASE_LINE = keyedLine("(?:base(?: branch)?|target branch)");
const DELIVER_LINE = keyedLine("deliver");
const MAX_VALUE_LENGTH = 300;
const DELIVERIES = { answer: /^(an? )?answer\b/i, change: /^(an? )?(change|code|pr|pull request)\b/i };

function valuesIn(text: string, key: RegExp): string[] {
  if (!/base|branch|deliver/i.test(text)) return [];
  return proseLines(text).flatMap((written) => {
    const line = asTyped(written.slice(0, MAX_VALUE_LENGTH));
    const found = key.exec(line);
    const value = found && line.slice(found[0].length).replace(/\[([^[\]]*)\]\([^()]*\)/, "$1");
    return value?.replace(/[*`"'“”|]/g, "").trim() || [];
  });
}

/** What the nearest text that has such a line says: the latest reply, the ticket itself, then its ancestors. */
function nearest(texts: string[], read: (text: string) => string[]): string[] {
  return [...new Set(texts.map(read).find((values) => values.length > 0))];
}

function whole({ header = "", description }: TicketText): string {
  return `${header}\n${description}`;
}

function ownTexts(ticket: Ticket): string[] {
  return [...(ticket.replies ?? []).toReversed(), whole(ticket)];
}

/** A remark may follow the name. "Base: the old pricing model" is a sentence. */
function branchesIn(text: string): string[] {
  return valuesIn(text, BASE_LINE).flatMap((value) => {
    const [, word = "", rest = ""] = /^(\S+)\s*(.*)$/.exec(value) ?? [];
    const name = word.replace(/[.,;]$/, "").replace(/^(refs\/heads|origin)\//, "");
    const isName = name !== word || name.includes("/") || /^($|[(#—–-]|branch\b|please\b)/i.test(rest);
    return isName && !/^(n\/a|none|default|-|<.*)$|:\/\//i.test(name) ? name : [];
  });
}

export interface Asked {
  wantedBase: string | undefined;
  wantsAnswer: true | undefined;
  /** Why the ticket is held. */
  problem?: string;
}

export function askedBy(ticket: Ticket): Asked {
  const [wantedBase, rival] = nearest([...ownTexts(ticket), ...(ticket.ancestors ?? []).map(whole)], branchesIn);
  const [delivery = ""] = nearest(ownTexts(ticket), (text) =>
    valuesIn(text, DELIVER_LINE).filter((value) => DELIVERIES.answer.test(value) || DELIVERIES.change.test(value)),
  );
  const asked = { wantedBase, wantsAnswer: DELIVERIES.answer.test(delivery) || undefined };
  const remedy = "Correct the ticket, or reply with one line such as `Base: main`.";
  if (rival !== undefined)
    return { ...asked, problem: `The ticket names more than one base: ${wantedBase} and ${rival}. ${remedy}` };
  if (wantedBase === undefined || isRefName(wantedBase)) return asked;
  return { ...asked, problem: `The ticket's base "${wantedBase}" is no name that git accepts for a branch. ${remedy}` };
}
