import type { ActionOf } from "../../domain/action.ts";
import { CrewError, explain, isTransient } from "../../domain/errors.ts";
import type { Forge, PullRequestRef } from "../../domain/forge.ts";
import { groupBy } from "../../os/group.ts";
import { rerunId } from "../../plan/rounds/reruns.ts";
import { replyText } from "../../text/pull-request.ts";
import type { RunHandle } from "../run-handle.ts";

async function onForge({ crew, checkout, ticket }: RunHandle): Promise<[Forge, PullRequestRef]> {
  const { pullRequest } = checkout.delivery;
  if (pullRequest === undefined) throw new CrewError(`${ticket.identifier} has no pull request`);
  return [await crew.forge(), pullRequest];
}

/** The forge knows a reply that it already has, so a crash before the record is written posts none twice. */
export async function reply(handle: RunHandle): Promise<void> {
  const [[forge, pullRequest], { postable }] = await Promise.all([onForge(handle), import("../markdown.ts")]);
  for (const due of handle.checkout.delivery.replies ?? []) {
    if (due.commit === undefined) continue;
    try {
      await forge.reply(pullRequest, {
        id: due.id,
        thread: due.thread,
        text: replyText(due, postable(handle.crew.redact)),
      });
      handle.event("pull-request.replied", `replied to ${due.url}`, { routine: true });
    } catch (error) {
      if (isTransient(error)) throw error;
      // As when the thread was deleted, or the conversation locked.
      handle.warn(`${due.url} got no reply. ${explain(error)}`);
    }
    handle.update({ replies: handle.checkout.delivery.replies?.filter(({ id }) => id !== due.id) });
  }
}

export async function rerun(handle: RunHandle, { checks }: ActionOf<"rerun">): Promise<void> {
  const [forge, pullRequest] = await onForge(handle);
  for (const [group, failed] of groupBy(checks, (check) => check.rerun?.group ?? "")) {
    const tries = failed.map((check) => ({ id: rerunId(check), failedTry: check.rerun?.try ?? "" }));
    const others = (handle.checkout.delivery.reruns ?? []).filter(({ id }) => !tries.some((each) => each.id === id));
    // Recorded first, so that after a crash a second failure is not taken for the first.
    handle.update({ reruns: [...others, ...tries] });
    const refusal = await forge.rerun(pullRequest, group);
    // After a refusal there is nothing to wait for.
    const askedAt = refusal === undefined ? Date.now() : 0;
    handle.update({ reruns: [...others, ...tries.map((each) => ({ ...each, askedAt }))] });
    const names = failed.map(({ name }) => name).join(", ");
    if (refusal === undefined) handle.event("pull-request.rerun", `${names} failed, and is being run again`);
    else handle.warn(`${names} failed, and could not be run again: ${refusal}`);
  }
}

export async function markReady(handle: RunHandle): Promise<void> {
  const [forge, pullRequest] = await onForge(handle);
  await forge.markReady(pullRequest);
  handle.update({ readied: true });
  handle.event("pull-request.ready", `marked ${pullRequest.url} as ready for review`);
}
