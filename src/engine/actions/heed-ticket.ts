// What is done on a fresh read of the ticket, since a pass's own may be seconds old.
import type { ActionOf } from "../../domain/action.ts";
import { isTransient } from "../../domain/errors.ts";
import type { RunPatch } from "../../domain/patch.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { afterEdit, askAboutOutsider, isEdited } from "../../plan/edits.ts";
import { heedBeforePush, untilTicketIsRead } from "../../plan/rounds/hand-over.ts";
import { composeBrief } from "../launch/brief.ts";
import type { RunHandle } from "../run-handle.ts";
import { postAnswer } from "./report.ts";
import { signed } from "./sign.ts";

/** The brief is written anew too, for the roles and for a launch that has no conversation to continue. */
async function takeEdit(handle: RunHandle, edited: Ticket): Promise<RunPatch> {
  const question = askAboutOutsider(handle.run, await (await handle.crew.tracker()).outsiderEditedAt(edited));
  if (question) return question;
  const site = await handle.site();
  const { files, edit, ticket } = await composeBrief(handle, site, edited);
  await site.host.write([...files, ...edit.files]);
  return afterEdit(handle.run, ticket, edit.text, Date.now());
}

export async function tellEdit(handle: RunHandle, { seenAt }: ActionOf<"tell-edit">): Promise<void> {
  const { run } = handle;
  const ticket = await (await handle.crew.tracker()).read(run.ticket);
  if (ticket && isEdited(run, ticket)) return handle.update(await takeEdit(handle, ticket), "person");
  handle.update({ told: run.attempt.told && { ...run.attempt.told, checked: seenAt } });
}

/** What the ticket has against a delivery. Undefined when it has nothing. */
export async function heedFreshTicket(handle: RunHandle): Promise<RunPatch | undefined> {
  const { crew, run } = handle;
  const readAt = Date.now();
  try {
    const ticket = await (await crew.tracker()).read(run.ticket);
    if (ticket === undefined) return undefined;
    const patch = heedBeforePush(run, ticket, readAt, Date.now());
    return patch ?? (isEdited(run, ticket) ? await takeEdit(handle, ticket) : undefined);
  } catch (error) {
    if (!isTransient(error)) throw error;
    return untilTicketIsRead(error, Date.now());
  }
}

export async function handOver(handle: RunHandle, { patch, withAnswer }: ActionOf<"hand-over">): Promise<void> {
  const obstacle = await heedFreshTicket(handle);
  if (obstacle === undefined && withAnswer) await postAnswer(handle);
  if (obstacle !== undefined || withAnswer || patch.delivered === undefined) return handle.update(obstacle ?? patch);
  const commit = await signed(handle, patch.delivered);
  handle.update(typeof commit === "string" ? { ...patch, delivered: commit } : commit);
}
