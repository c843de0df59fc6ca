// An edit to a ticket reaches its agent as a message, before anything more is delivered.
import type { Message } from "../domain/attempt.ts";
import { shortDigest } from "../domain/digest.ts";
import type { RunPatch } from "../domain/patch.ts";
import { checkoutOf, isIn, lastRound, type Run } from "../domain/run.ts";
import type { Ticket } from "../domain/ticket.ts";
import { change, ending, withLastRound, withMessages } from "./changes.ts";
import { asTyped } from "./repository-mentions.ts";
import type { Rule } from "./situation.ts";
import { askedBy } from "./ticket-lines.ts";
import { pause } from "./transitions.ts";

const EDITOR = "the ticket's editor";

/** Each answer of the source is planned on many times. */
const digests = new WeakMap<Ticket, string>();

/** Saving a file again, ticking a box, or a tracker's own rewriting of Markdown, changes nothing that is asked. */
export function wordingOf(ticket: Ticket): string {
  const known = digests.get(ticket);
  if (known !== undefined) return known;
  const lines = asTyped(`${ticket.title}\n${ticket.header ?? ""}\n${ticket.withoutMessages ?? ticket.description}`)
    .replace(/(https:\/\/uploads\.linear\.app\/[\w/-]*)\?[^\s)>]*/g, "$1")
    .replace(/\]\(<([^\s<>]*)>\)/g, "]($1)")
    .split(/[\r\n]+/)
    .map((line) => line.trimEnd().replace(/^(\s*)[*+-] (\[[ xX]\] )?/, "$1- "));
  const digest = shortDigest(lines.filter(Boolean).join("\n"));
  digests.set(ticket, digest);
  return digest;
}

/** The text of a ticket that cannot be read is unknown. */
export function isEdited({ attempt: { told } }: Run, ticket: Ticket): boolean {
  return told !== undefined && ticket.problem === undefined && wordingOf(ticket) !== told.wording;
}

function isUnheardEdit({ from, state }: Message): boolean {
  return from === EDITOR && state !== "delivered";
}

export function owesEdit({ attempt }: Run): boolean {
  return attempt.messages.some(isUnheardEdit);
}

/** A newer text of the ticket outdates any edit that still waits. */
export function withoutWaitingEdits({ attempt }: Run): Message[] {
  return attempt.messages.filter((message) => !isUnheardEdit(message) || message.state === "sent");
}

/** For when the agent is given the ticket as it now is. */
export function toldOf({ attempt }: Run, ticket: Ticket): RunPatch {
  return { told: { ...attempt.told, wording: wordingOf(ticket) }, wantsAnswer: askedBy(ticket).wantsAnswer };
}

/** Whoever labelled the ticket vouched for its text as it was then. Resuming the run vouches for the new one. */
export function askAboutOutsider(run: Run, editedAt: number | undefined): RunPatch | undefined {
  const { told } = run.attempt;
  if (told === undefined || editedAt === undefined || editedAt <= (told.outsiderAt ?? run.createdAt)) return undefined;
  const why = "its ticket was edited by someone outside the team, so read the new text: the agent gets it on resuming";
  return { ...pause(run, "outsider-edit", why), told: { ...told, outsiderAt: editedAt } };
}

/** A verdict or an approval was given against the old text, so neither stands. */
export function afterEdit(run: Run, ticket: Ticket, text: string, now: number): RunPatch {
  const message: Message = { id: `edit-${run.revision}`, from: EDITOR, text, state: "queued", at: now };
  const { wantedBase } = askedBy(ticket);
  const { base } = checkoutOf(run);
  const rebased = wantedBase !== undefined && base !== undefined && wantedBase !== base.branch;
  const why = `its ticket now names the base ${wantedBase}, but the work began on ${base?.branch} and would go on there`;
  return {
    ...toldOf(run, ticket),
    messages: [...withoutWaitingEdits(run), message],
    approved: undefined,
    ...(lastRound(run)?.outcome !== "failed" && withLastRound(run, { outcome: "void" })),
    ...(rebased && pause(run, "other-base", why)),
  };
}

export const heedEdits: Rule = ({ run, world: { source, now } }) => {
  const { told, promptWritten, reported, messages } = run.attempt;
  if (told === undefined || !promptWritten || isIn(run, "paused", "failed")) return [];
  const isLost = (message: Message): boolean => isUnheardEdit(message) && message.state === "undelivered";
  // It is not typed twice. A new launch carries it in its prompt.
  if (isIn(run, "verifying") && messages.some(isLost))
    return change({ ...ending(run), ...withMessages(run, (each) => isLost(each) && { state: "queued", at: now }) });
  const ticket = source?.tickets.get(run.ticket.id);
  if (source === undefined || ticket === undefined || told.checked === source.askedAt) return [];
  // Back in the todo status, the new text is for a new attempt.
  if (ticket.status === "todo" && reported.movedAt !== undefined) return [];
  return isEdited(run, ticket) ? [{ type: "tell-edit", seenAt: source.askedAt }] : [];
};
