import type { ActionOf } from "../../domain/action.ts";
import type { Message } from "../../domain/run.ts";
import { canTypeNow, tagOf } from "../../plan/messages.ts";
import { ending } from "../../plan/transitions.ts";
import { observeHost } from "../observe/host.ts";
import type { RunHandle } from "../run-handle.ts";
import { isWorktreeGone } from "./checkout.ts";

export async function deliver(handle: RunHandle, { messageId }: ActionOf<"deliver">): Promise<void> {
  const { run } = handle;
  // The next launch makes the worktree again, and carries the message.
  if (await isWorktreeGone(handle)) return handle.update(ending(run));
  const message = run.messages.find(({ id }) => id === messageId);
  const site = await handle.site();
  // A dialog may have opened since the pass looked, and would take the keys for its answer.
  const seen = await observeHost(site, [run], { listedAfter: Date.now() });
  if (message === undefined || !canTypeNow(run, seen.get(run.name)?.launch)) {
    // A new revision is observed afresh. Without one, the same plan would be made from the same stale look.
    return handle.update({});
  }

  const mark = (state: Message["state"]): Message[] =>
    handle.run.messages.map((each) => (each.id === messageId ? { ...each, state, at: Date.now() } : each));
  // Recorded first: after a crash a message may be reported as undelivered, but is never typed twice.
  const turn = run.attention?.cause === "diverged" ? {} : ({ state: "working", reason: "" } as const);
  handle.update({ ...turn, messages: mark("sent") });
  try {
    await site.terminal.send(run.name, `Act on this message from your team ${tagOf(message)}: `, message.text);
  } catch (error) {
    handle.update({ messages: mark("undelivered") });
    throw error;
  }
}
