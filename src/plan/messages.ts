import { messageTag } from "../domain/agent.ts";
import type { Message } from "../domain/attempt.ts";
import type { Run } from "../domain/run.ts";
import type { LaunchObservation } from "../domain/world.ts";
import { change } from "./changes.ts";
import type { Rule } from "./situation.ts";

const CONFIRMATION_PATIENCE_MS = 15_000;

/** A short tag for a message of any id (FNV-1a). It only has to differ within one run. */
export function tagOf({ id }: Message): string {
  let hash = 0x811c9dc5;
  for (const character of id) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  return messageTag((hash >>> 0).toString(16).padStart(8, "0"));
}

export function nextMessage({ attempt }: Run): Message | undefined {
  return attempt.messages.find(({ state }) => state === "queued");
}

export function isAwaitingConfirmation({ attempt }: Run): boolean {
  return attempt.messages.some(({ state, launch }) => state === "sent" && launch === undefined);
}

/** Queues the comments that are new on the ticket. */
export const receiveMessages: Rule = ({ run, world }) => {
  const { messages } = run.attempt;
  const fresh = (world.source?.messages.get(run.ticket.id) ?? [])
    .filter(({ id }) => !messages.some((known) => known.id === id))
    .map(({ id, author, text }): Message => ({ id, from: author, text, state: "queued", at: world.now }));
  return fresh.length === 0 ? [] : change({ messages: [...messages, ...fresh] }, "person");
};

/** A typed message is never typed again: it is confirmed, late if need be, or reported as undelivered. */
export const confirmMessages: Rule = ({ run: { attempt }, seen, world: { now }, alarm }) => {
  const messages = attempt.messages.map((message): Message => {
    if (message.launch !== undefined || message.state === "queued" || message.state === "delivered") return message;
    if (seen?.launch?.report?.received.includes(tagOf(message))) return { ...message, state: "delivered", at: now };
    const overdue = message.state === "sent" && alarm.hasCome(message.at + CONFIRMATION_PATIENCE_MS);
    return overdue ? { ...message, state: "undelivered", at: now } : message;
  });
  return messages.some((message, index) => message !== attempt.messages[index]) ? change({ messages }) : [];
};

export function canTypeNow(run: Run, seen: LaunchObservation | undefined): boolean {
  if (run.attempt.launch?.phase !== "running" || seen?.report === undefined) return false;
  const { activity } = seen.report;
  const listening = activity.kind === "asking" ? !activity.dialog : ["working", "finished"].includes(activity.kind);
  const open = seen.terminal === "open" && seen.progress.stage === "running";
  // An agent that has given no sign yet is still starting, and would drop the keys.
  const ready = seen.interactive && seen.activeAt !== undefined;
  return listening && open && ready && !seen.report.isDeaf && !isAwaitingConfirmation(run);
}
