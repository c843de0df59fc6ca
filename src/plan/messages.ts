import { messageTag } from "../domain/agent.ts";
import type { Message } from "../domain/attempt.ts";
import { shortDigest } from "../domain/digest.ts";
import type { Run } from "../domain/run.ts";
import type { LaunchObservation } from "../domain/world.ts";
import { change } from "./changes.ts";
import type { Rule } from "./situation.ts";
import { commandIn } from "./ticket-commands.ts";

const CONFIRMATION_PATIENCE_MS = 15_000;

/** A short tag for a message of any id. */
export function tagOf({ id }: Message): string {
  return messageTag(shortDigest(id));
}

export function nextMessage({ attempt }: Run): Message | undefined {
  return attempt.messages.find(({ state }) => state === "queued");
}

export function isAwaitingConfirmation({ attempt }: Run): boolean {
  return attempt.messages.some(({ state, launch }) => state === "sent" && launch === undefined);
}

/** Takes the comments that are new on the ticket in order: a command is carried out, and the rest are queued. */
export const receiveMessages: Rule = ({ run, world }) => {
  const { messages, obeyed = [] } = run.attempt;
  const fresh: Message[] = [];
  for (const message of world.source?.messages.get(run.ticket.id) ?? []) {
    const { id, author, text } = message;
    if (obeyed.includes(id) || messages.some((known) => known.id === id)) continue;
    const command = commandIn(message);
    if (command && fresh.length === 0) return [{ type: "obey", message, command }];
    if (command) break;
    fresh.push({ id, from: author, text, state: "queued", at: world.now });
  }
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
