import type { ActionOf } from "../../domain/action.ts";
import { isLaunched } from "../../domain/run.ts";
import { ending, withLaunch } from "../../plan/changes.ts";
import { isResting } from "../../plan/idle.ts";
import { requireAgent } from "../launch/agent.ts";
import { openLaunch } from "../launch/open.ts";
import { listTerminals } from "../observe/host.ts";
import type { RunHandle } from "../run-handle.ts";
import { isWorktreeGone } from "./checkout.ts";

/** Typing that is not yet submitted sets off no hook, but does show as the terminal's output. */
export async function closeIdle(handle: RunHandle, { quietSince }: ActionOf<"close-idle">): Promise<void> {
  const { name, run } = handle;
  const site = await handle.site();
  const [isViewed, listing] = await Promise.all([site.terminal.isViewed(name), listTerminals(site, Date.now())]);
  const usedAt = isViewed || listing === undefined ? Date.now() : (listing.terminals.get(name)?.activeAt ?? 0);
  if (usedAt > quietSince) return handle.update(withLaunch(run, { usedAt }));
  handle.update(ending(run));
  handle.event("agent.closed", "closed its idle agent, which a message or attaching resumes");
}

/** Keeps a finished agent open for a person, or opens it again in its conversation with nothing to do. */
export async function openForPerson(handle: RunHandle): Promise<void> {
  const { run, attempt, checkout } = handle;
  if (!isResting(run)) return;
  if (isLaunched(run)) return handle.update(withLaunch(run, { usedAt: Date.now() }), "person");
  if (attempt.sessionId === undefined || !checkout.worktree || (await isWorktreeGone(handle))) return;
  const site = await handle.site();
  const agent = await requireAgent(site, attempt.agent);
  if (agent.interactive) await openLaunch(handle, site, agent, undefined);
}
