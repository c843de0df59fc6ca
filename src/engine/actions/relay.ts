import type { ActionOf, Feedback } from "../../domain/action.ts";
import { sendBack } from "../../plan/changes.ts";
import { checkSection, commentSection, conflictSection, feedbackMessage } from "../../text/send-back.ts";
import { freshBase } from "../launch/bases.ts";
import type { RunHandle } from "../run-handle.ts";

const MAX_ITEMS_A_MESSAGE = 30;

async function sectionFor(handle: RunHandle, item: Feedback): Promise<string> {
  const { pullRequest } = handle.checkout.delivery;
  if (item.kind === "comment") return commentSection(item.comment);
  if (item.kind === "check") {
    const log = pullRequest && (await (await handle.crew.forge()).checkLog(pullRequest.repository, item.check));
    return checkSection(item.check, log);
  }
  const base = await freshBase(await handle.site(), handle.checkout.repository, Date.now());
  handle.update({ base, baseGates: {} });
  return conflictSection(base);
}

/** The message and the note that its items were sent are one write, so each item is sent once whatever crashes. */
export async function relay(handle: RunHandle, { feedback }: ActionOf<"relay">): Promise<void> {
  const items = feedback.slice(0, MAX_ITEMS_A_MESSAGE);
  const sections = await Promise.all(items.map((item) => sectionFor(handle, item)));
  const { relayed, feedbackTries } = handle.checkout.delivery;
  const kinds = [...new Set(items.map(({ kind }) => (kind === "check" ? "failing check" : kind)))].join(", ");
  const message = handle.crew.redact(feedbackMessage(sections));
  handle.update({
    ...sendBack(handle.run, `feedback on the pull request: ${kinds}`, message, Date.now()),
    relayed: [...relayed, ...items.map(({ id }) => id)],
    feedbackTries: feedbackTries + 1,
  });
}
