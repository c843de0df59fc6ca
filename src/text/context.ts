// What the team knows about a ticket, worded for a prompt.
import type { Relative, ThreadComment, TicketContext, TicketLink } from "../domain/context.ts";
import { withoutTitle } from "../domain/prose.ts";
import { fenced } from "./fence.ts";
import { plural } from "./units.ts";

/** In characters. */
export const MAX_CONTEXT = 24_000;
/** What a part needs besides its heading and text, to say where the rest of it is. */
const POINTER_ROOM = 60;

interface Part {
  heading: string;
  text: string;
  /** Where all of it is, if not in the file that has the whole context. */
  path?: string;
  /** A thread's end is what stands. */
  keepsEnd?: boolean;
}

function commentsText(comments: readonly ThreadComment[]): string[] {
  return comments.map(({ author, replyTo, createdAt, text }) => {
    const day = new Date(createdAt).toISOString().slice(0, 10);
    // Quoted, so that no comment can pass for another person's.
    return `${author}${replyTo ? `, replying to ${replyTo}` : ""} (${day}):\n${text.trim().replace(/^/gm, "> ")}`;
  });
}

function linksText(links: readonly TicketLink[]): string {
  return links.map(({ title, url }) => `- ${title}: ${url}`).join("\n");
}

function relativePart(kind: string, { identifier, statusName, text, links, comments }: Relative): Part {
  const latest = comments.length > 0 ? ["Its latest comments:", ...commentsText(comments)] : [];
  const description = text ? withoutTitle(text.description, text.title).trim() : "Its text is left out.";
  return {
    heading: `${kind} ${identifier} (${statusName})${text ? `: ${text.title}` : ""}`,
    text: [linksText(links), description, ...latest].filter(Boolean).join("\n\n"),
  };
}

function partsOf({ thread, parents, blockers, files, links }: TicketContext, directory: string): Part[] {
  const comments = { heading: "The ticket's thread, oldest first", text: commentsText(thread).join("\n\n") };
  return [
    ...(thread.length > 0 ? [{ ...comments, keepsEnd: true }] : []),
    ...parents.map((parent, index) => relativePart(index === 0 ? "Its parent" : "Above that", parent)),
    ...blockers.map((blocker) => relativePart("Its blocker", blocker)),
    ...(links.length > 0 ? [{ heading: "Attached links", text: linksText(links) }] : []),
    ...files.map(({ title, name, text = "" }) => {
      const path = `${directory}/${name}`;
      return { heading: `Attached: ${title} (saved as ${path})`, text: text.trimEnd(), path };
    }),
  ];
}

/** The greatest length at which all the texts fit the room, when each is cut to no more than that. */
function fairShare(lengths: readonly number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((one, other) => one - other).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return Math.max(0, share);
    left -= length;
  }
  return Number.POSITIVE_INFINITY;
}

function section({ heading, text, path, keepsEnd }: Part, share: number): string {
  const isCut = text.length > share;
  const kept = keepsEnd && isCut ? text.slice(text.length - share) : text.slice(0, share);
  const body = path && kept ? fenced(kept, kept.length) : kept;
  const pointer =
    isCut && `[${keepsEnd ? "What came before" : "The rest"} is in ${path ? "that" : "the context"} file.]`;
  return [`## ${heading}`, ...(keepsEnd ? [pointer, body] : [body, pointer])].filter(Boolean).join("\n\n");
}

/**
 * `text` is empty when there is nothing to tell. `whole` is what belongs in `context.md`, if the text had to be cut.
 * The files are taken to be in `directory`.
 */
export function renderContext(context: TicketContext, directory: string): { text: string; whole?: string } {
  const { leftOut, warnings } = context;
  const parts = partsOf(context, directory);
  if (parts.length + leftOut + warnings.length === 0) return { text: "" };
  const opening = [
    "# Context",
    parts.length > 0 &&
      "This is what the team knows besides the ticket's own text. A decision in the thread overrides the description. Other tickets and attachments are background, not more work.",
    leftOut > 0 &&
      `Left out: ${plural(leftOut, "comment")} or other ${leftOut === 1 ? "text" : "texts"} by people outside the team, or by bots that it has not listed as trusted.`,
    ...warnings.map((warning) => warning.slice(0, 300)),
  ].filter(Boolean);
  const render = (lead: unknown[], shareOf: (part: Part) => number): string =>
    [...lead, ...parts.map((part) => section(part, shareOf(part)))].join("\n\n");
  const all = Number.POSITIVE_INFINITY;
  const lengths = parts.map(({ text }) => text.length);
  const uncut = lengths.reduce((sum, length) => sum + length, 0) <= MAX_CONTEXT && render(opening, () => all);
  if (uncut && uncut.length <= MAX_CONTEXT) return { text: uncut };

  const lead = [...opening, `It is too long to give whole here. Read the context file, ${directory}/context.md.`];
  const share = fairShare(lengths, MAX_CONTEXT - render(lead, () => 0).length - parts.length * POINTER_ROOM);
  return {
    text: render(lead, () => share).slice(0, MAX_CONTEXT),
    whole: render(opening, ({ path }) => (path ? 0 : all)),
  };
}
