import type { Action } from "../domain/action.ts";
import { messageTag } from "../domain/agent.ts";
import type { Message, Run } from "../domain/run.ts";
import type { LaunchObservation, World } from "../domain/world.ts";
import { change } from "./transitions.ts";

const CONFIRMATION_PATIENCE_MS = 15_000;

/** A short tag for a message of any id (FNV-1a). It only has to differ within one run. */
export function tagOf({ id }: Message): string {
  let hash = 0x811c9dc5;
  for (const character of id) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  return messageTag((hash >>> 0).toString(16).padStart(8, "0"));
}

export function nextMessage(run: Run): Message | undefined {
  return run.messages.find(({ state }) => state === "queued");
}

/** Queues the comments that are new on the ticket. */
export function receiveMessages(run: Run, world: World): Action[] {
  const onTicket = world.board?.messages.get(run.ticket.id) ?? [];
  const fresh = onTicket
    .filter(({ id }) => !run.messages.some((known) => known.id === id))
    .map(({ id, author, text }): Message => ({ id, from: author, text, state: "queued", at: world.now }));
  return fresh.length === 0 ? [] : change({ messages: [...run.messages, ...fresh] }, "person");
}

/** A typed message is never typed again: it is confirmed, late if need be, or reported as undelivered. */
export function confirmMessages(run: Run, seen: LaunchObservation | undefined, now: number): Action[] {
  const messages = run.messages.map((message): Message => {
    if (message.launch !== undefined || message.state === "queued" || message.state === "delivered") return message;
    if (seen?.report?.received.includes(tagOf(message))) return { ...message, state: "delivered", at: now };
    const overdue = message.state === "sent" && now - message.at > CONFIRMATION_PATIENCE_MS;
    return overdue ? { ...message, state: "undelivered", at: now } : message;
  });
  return messages.some((message, index) => message !== run.messages[index]) ? change({ messages }) : [];
}

export function canTypeNow(run: Run, seen: LaunchObservation | undefined): boolean {
  if (run.launch?.phase !== "running" || seen?.report === undefined) return false;
  const { activity } = seen.report;
  const listening = activity.kind === "asking" ? !activity.dialog : ["working", "finished"].includes(activity.kind);
  const open = seen.terminal === "open" && seen.progress.stage === "running";
  // An agent that has given no sign yet is still starting, and would drop the keys.
  const ready = seen.interactive && seen.activeAt !== undefined;
  return listening && open && ready && !run.messages.some(({ state }) => state === "sent");
}
