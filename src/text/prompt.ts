import type { Attempt, Message } from "../domain/attempt.ts";
import { withoutTitle } from "../domain/prose.ts";
import { checkoutOf, type Run } from "../domain/run.ts";
import type { Ticket } from "../domain/ticket.ts";
import { groundworkSections } from "./role-prompts.ts";

const CONTINUE = "You were interrupted. Look at the state of the worktree, then carry on with the ticket.";
const EARLIER_WORK = "This worktree may already hold work on this ticket. Look at it first, and continue from there.";

/** The first prompt of an attempt. One pass, so that a ticket's own `{{...}}` stays as it was written. */
export function renderBrief(
  template: string,
  ticket: Ticket,
  worktree: string,
  images: readonly { url: string; path: string }[],
): string {
  const description = /\{\{\s*title\s*\}\}/.test(template)
    ? withoutTitle(ticket.description, ticket.title)
    : ticket.description;
  const values = { ticket: ticket.identifier, worktree, title: ticket.title, description };
  const brief = template.replace(
    /\{\{\s*(ticket|worktree|title|description)\s*\}\}/g,
    (_, name: keyof typeof values) => values[name],
  );
  if (images.length === 0) return brief;
  const list = images.map(({ url, path }) => `- ${path} (${url})`).join("\n");
  return `${brief}\n\nThe ticket's images have been downloaded:\n${list}`;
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
