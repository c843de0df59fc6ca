import { setTimeout as sleep } from "node:timers/promises";
import type { ActionOf } from "../../domain/action.ts";
import type { Message } from "../../domain/attempt.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { causeOf } from "../../domain/run.ts";
import type { Site } from "../../domain/site.ts";
import { ending, withMessages } from "../../plan/changes.ts";
import { canTypeNow, tagOf } from "../../plan/messages.ts";
import { beginTurn } from "../../plan/transitions.ts";
import { observeHost } from "../observe/host.ts";
import type { RunHandle } from "../run-handle.ts";
import { isWorktreeGone } from "./checkout.ts";

/** How long to look for the agent's confirmation before each further Enter. Together under the rules' patience. */
const ENTER_WAITS_MS = [1000, 2000, 4000];
const LOOK_INTERVAL_MS = 250;

/** Presses Enter again for a message that is still in the input box. Its text is never typed twice. */
async function submit({ run }: RunHandle, site: Site, tag: string): Promise<void> {
  for (const wait of ENTER_WAITS_MS) {
    for (let waited = 0; waited < wait; waited += LOOK_INTERVAL_MS) {
      await sleep(LOOK_INTERVAL_MS);
      const seen = (await observeHost(site, [run], { listedAfter: Date.now() - wait })).get(run.name)?.launch;
      if (seen?.report === undefined || seen.report.received.includes(tag) || seen.report.isDeaf) return;
      const { activity } = seen.report;
      if (seen.progress.stage !== "running" || (activity.kind === "asking" && activity.dialog)) return;
    }
    await site.terminal.send(run.name, "", "");
  }
}

export async function deliver(handle: RunHandle, { messageId }: ActionOf<"deliver">): Promise<void> {
  const { run } = handle;
  // The next launch makes the worktree again, and carries the message.
  if (await isWorktreeGone(handle)) return handle.update(ending(run));
  const message = run.attempt.messages.find(({ id }) => id === messageId);
  const site = await handle.site();
  // A dialog may have opened since the pass looked, and would take the keys for its answer.
  const seen = await observeHost(site, [run], { listedAfter: Date.now() });
  if (message === undefined || !canTypeNow(run, seen.get(run.name)?.launch)) {
    // A new revision is observed afresh. Without one, the same plan would be made from the same stale look.
    return handle.update({});
  }

  const mark = (state: Message["state"]): RunPatch =>
    withMessages(handle.run, ({ id }) => id === messageId && { state, at: Date.now() });
  // Recorded first: after a crash a message may be reported as undelivered, but is never typed twice.
  handle.update({ ...(causeOf(run) === "diverged" ? {} : beginTurn()), ...mark("sent") });
  try {
    await site.terminal.send(run.name, `Act on this message from your team ${tagOf(message)}: `, message.text);
  } catch (error) {
    handle.update(mark("undelivered"));
    throw error;
  }
  if ((await site.agent(run.attempt.agent)).missesEnter) await submit(handle, site, tagOf(message));
}
