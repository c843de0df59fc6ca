import type { Attempt, Message } from "../domain/attempt.ts";
import { withoutTitle } from "../domain/prose.ts";
import { checkoutOf, type Run } from "../domain/run.ts";
import type { Ticket } from "../domain/ticket.ts";
import { groundworkSections } from "./role-prompts.ts";

const CONTINUE = "You were interrupted. Look at the state of the worktree, then carry on with the ticket.";
const EARLIER_WORK = "This worktree may already hold work on this ticket. Look at it first, and continue from there.";
const ANSWER_WANTED =
  'This ticket asks for an answer, not a change, whatever is said above about committing. Nothing that you commit is pushed. Start your last message with "ANSWER:" and give your findings in full, in Markdown: crew posts them on the ticket.';
/** A longer text is left for the agent to read from a file. */
const MAX_EDIT_SHOWN = 20_000;

interface BriefFacts {
  worktree: string;
  images: readonly { url: string; path: string }[];
  context: string;
}

/** The first prompt of an attempt. One pass, so that a ticket's own `{{...}}` stays as it was written. */
export function renderBrief(template: string, ticket: Ticket, { worktree, images, context }: BriefFacts): string {
  const has = (name: string): boolean => new RegExp(`\\{\\{\\s*${name}\\s*\\}\\}`).test(template);
  const { identifier, url, title } = ticket;
  const description = has("title") ? withoutTitle(ticket.description, title) : ticket.description;
  const values = { ticket: identifier, worktree, url, title, description, context };
  const brief = (context === "" ? template.replace("{{context}}\n\n", "") : template).replace(
    /\{\{\s*(ticket|worktree|url|title|description|context)\s*\}\}/g,
    (_, name: keyof typeof values) => values[name],
  );
  const list = images.map(({ url, path }) => `- ${path} (${url})`).join("\n");
  const additions = [!has("context") && context, list && `The ticket's images have been downloaded:\n${list}`];
  return [brief, ...additions.filter(Boolean)].join("\n\n");
}

/** Adds what the ticket's lines ask for, of which a custom prompt knows nothing. */
export function withWishes(text: string, { wantsAnswer }: Pick<Attempt, "wantsAnswer">): string {
  return wantsAnswer ? `${text}\n\n${ANSWER_WANTED}` : text;
}

export function editMessage(ticket: Ticket, path: string, wishes: Pick<Attempt, "wantsAnswer">): string {
  const description = withoutTitle(ticket.withoutMessages ?? ticket.description, ticket.title).trim();
  const opening = `The ticket ${ticket.identifier} has been edited. Its new text replaces the one that you were given, so bring your work in line with it. It is in ${path}, with its thread and attachments.`;
  const shown = description.length > MAX_EDIT_SHOWN ? "Its description is long, so read it there." : description;
  return withWishes(`${opening}\n\n# ${ticket.title}\n\n${shown}`, wishes);
}

/** The messages for the next launch's prompt: those that wait, and those that the last launch did not get through. */
export function messagesToCarry({ launch: last, sessionId, messages }: Attempt, interactive: boolean): Message[] {
  const remembered = interactive && sessionId !== undefined;
  const unfinished = last !== undefined && (last.startedAt === undefined || (!remembered && last.exitCode !== 0));
  const isOwed = ({ state, launch }: Message): boolean =>
    launch !== undefined && launch === last?.sequence && (unfinished || state !== "delivered");
  return messages.filter((message) => message.state === "queued" || isOwed(message));
}

export interface AskedQuestion {
  /** The launch that ended on it. */
  launch: number;
  text: string;
}

/** Each question, with what people said before the next. The messages that this launch carries come after. */
function exchanges(run: Run, questions: readonly AskedQuestion[], carried: readonly Message[]): string[] {
  const earlier = run.attempt.messages.filter((message) => message.from !== "crew" && !carried.includes(message));
  return questions.flatMap(({ launch: askedIn, text }, index) => {
    const next = questions[index + 1]?.launch ?? Number.POSITIVE_INFINITY;
    const answers = earlier.filter(({ launch = 0 }) => launch > askedIn && launch <= next);
    return [`Earlier, you stopped to ask:\n\n${text}`, ...answers.map(asFollowUp)];
  });
}

/** The lead keeps a message that starts with `!` or `/` from being taken for a command. */
function asFollowUp({ text }: Message): string {
  return `A message for you:\n\n${text}`;
}

export function launchPrompt(
  run: Run,
  brief: string,
  messages: readonly Message[],
  interactive: boolean,
  questions: readonly AskedQuestion[] = [],
): string {
  const texts = messages.map(({ text }) => text);
  const opening = [brief, ...groundworkSections(run.attempt.checking)];
  const followUps = messages.map(asFollowUp);
  // An answer means nothing to a plain agent without the ticket and its own question.
  if (!interactive && questions.length > 0) {
    return [...opening, EARLIER_WORK, ...exchanges(run, questions, messages), ...followUps].join("\n\n");
  }
  if (!interactive)
    return (texts.length > 0 && run.attempt.promptDelivered ? texts : [...opening, ...texts]).join("\n\n");
  if (run.attempt.sessionId !== undefined) return followUps.join("\n\n") || CONTINUE;
  return [...opening, ...(checkoutOf(run).worked ? [EARLIER_WORK] : []), ...followUps].join("\n\n");
}
