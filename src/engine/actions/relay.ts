import type { ActionOf, Feedback } from "../../domain/action.ts";
import { sendBack, withChecking } from "../../plan/rounds/changes.ts";
import { checkSection, commentSection, conflictSection, feedbackMessage } from "../../text/send-back.ts";
import { freshBase } from "../launch/bases.ts";
import type { RunHandle } from "../run-handle.ts";

const MAX_ITEMS_A_MESSAGE = 30;

async function sectionFor(handle: RunHandle, item: Feedback): Promise<string> {
  const { crew, run } = handle;
  if (item.kind === "comment") return commentSection(item.comment);
  if (item.kind === "check") {
    const log = run.pullRequest && (await (await crew.forge()).checkLog(run.pullRequest.repository, item.check));
    return checkSection(item.check, log);
  }
  const base = await freshBase(await handle.site(), run.repository, Date.now());
  handle.update({ base, ...withChecking(handle.run, { baseGates: {} }) });
  return conflictSection(base);
}

/** The message and the note that its items were sent are one write, so each item is sent once whatever crashes. */
export async function relay(handle: RunHandle, { feedback }: ActionOf<"relay">): Promise<void> {
  const items = feedback.slice(0, MAX_ITEMS_A_MESSAGE);
  const sections = await Promise.all(items.map((item) => sectionFor(handle, item)));
  const { crew, run } = handle;
  const { relayed, feedbackTries } = run.checking;
  const changes = { relayed: [...relayed, ...items.map(({ id }) => id)], feedbackTries: feedbackTries + 1 };
  const kinds = [...new Set(items.map(({ kind }) => (kind === "check" ? "failing check" : kind)))].join(", ");
  handle.update(
    sendBack(
      run,
      `feedback on the pull request: ${kinds}`,
      crew.redact(feedbackMessage(sections)),
      changes,
      Date.now(),
    ),
  );
}
