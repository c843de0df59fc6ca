import type { ActionOf, Feedback } from "../../domain/action.ts";
import type { Reply } from "../../domain/checkout.ts";
import { because } from "../../domain/reason.ts";
import { queued } from "../../plan/changes.ts";
import { repliesOwed, subjectOf } from "../../plan/replies.ts";
import { checkSection, commentSection, conflictSection, feedbackMessage } from "../../text/send-back.ts";
import { freshBase } from "../launch/bases.ts";
import type { RunHandle } from "../run-handle.ts";

const MAX_ITEMS_A_MESSAGE = 30;
const CANCELLED = "It was cancelled, as happens when a job hangs or runs past its time limit.";
const HOW_TO_REPLY =
  "End your last message with a reply for each number in brackets above. Start each on a new line with `REPLY <number>:`, and say what you changed, or answer the question. crew posts it where the comment was made.";

async function sectionFor(handle: RunHandle, item: Feedback, owed: readonly Reply[]): Promise<string> {
  const { pullRequest } = handle.checkout.delivery;
  if (item.kind === "comment") {
    const number = owed.find((reply) => subjectOf(reply) === subjectOf(item.comment))?.number;
    return `[${number}] ${commentSection(item.comment)}`;
  }
  if (item.kind === "check") {
    const log = pullRequest && (await (await handle.crew.forge()).checkLog(pullRequest.repository, item.check));
    return checkSection(item.check, log) + (item.check.cancelled ? `\n\n${CANCELLED}` : "");
  }
  const base = await freshBase(await handle.site(), handle.checkout, Date.now());
  handle.update({ base, baseGates: {} });
  return conflictSection(base);
}

/** The message and the note that its items were sent are one write, so each item is sent once whatever crashes. */
export async function relay(handle: RunHandle, { feedback }: ActionOf<"relay">): Promise<void> {
  const items = feedback.slice(0, MAX_ITEMS_A_MESSAGE);
  const comments = items.flatMap((item) => (item.kind === "comment" ? item.comment : []));
  const id = `feedback-${handle.run.revision}`;
  const owed = repliesOwed(handle.run, comments, id);
  const sections = await Promise.all(items.map((item) => sectionFor(handle, item, owed)));
  const { relayed, feedbackTries, replies = [] } = handle.checkout.delivery;
  const kinds = [...new Set(items.map(({ kind }) => (kind === "check" ? "failing check" : kind)))].join(", ");
  const message = handle.crew.redact(feedbackMessage(sections) + (owed.length > 0 ? `\n\n${HOW_TO_REPLY}` : ""));
  handle.update({
    reason: because("sent-back", `feedback on the pull request: ${kinds}`),
    ...queued(handle.run, { id, from: "crew", text: message }, Date.now()),
    replies: [...replies, ...owed],
    relayed: [...relayed, ...items.map(({ id }) => id)],
    feedbackTries: feedbackTries + 1,
  });
}
