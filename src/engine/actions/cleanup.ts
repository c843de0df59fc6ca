import { join } from "node:path";
import type { Site } from "../../domain/site.ts";
import type { Removal, Worktree } from "../../domain/worktree.ts";
import { processToken } from "../../jobs/workspace.ts";
import { endProcesses } from "../../os/processes.ts";
import { finish } from "../../plan/transitions.ts";
import { describeKept } from "../../text/kept-files.ts";
import { scheduleExpiry } from "../rescue/expiry.ts";
import type { RunHandle } from "../run-handle.ts";
import { followPerson } from "./follow.ts";
import { halt } from "./halt.ts";
import { endJob } from "./jobs.ts";
import { noteMerge } from "./report.ts";

/** Ends all that is left of a run on a site, and removes its worktree once its work is safe. */
export async function tearDown(
  handle: RunHandle,
  site: Site,
  worktree: Worktree | undefined,
  keepDir: string,
): Promise<Removal | undefined> {
  await endProcesses(site.host, processToken(site, handle.name), worktree?.path);
  await Promise.all([site.terminal.close(handle.name), site.egress.revoke(handle.name)]);
  if (worktree === undefined) return undefined;

  const removal = await site.worktrees.remove(worktree, join(keepDir, "files"));
  for (const { what, ref, restore } of removal.saved) {
    const back = `\`crew rescue restore ${handle.ticket.identifier}\` brings it back`;
    handle.event("worktree.rescued", `saved ${what} at ${ref}; ${back}`, { payload: { ref, restore } });
  }
  const about = { ticket: handle.ticket.identifier, run: handle.name, title: handle.stored?.ticket.title };
  for (const { directory, bulky } of removal.kept ?? []) {
    if (bulky) bulky.expiresAt = scheduleExpiry(handle.crew, { ...about, ...bulky, directory });
  }
  for (const line of describeKept(removal)) handle.event("worktree.rescued", `kept ${line}`);
  if (removal.leftBecause === undefined) handle.event("worktree.removed", `removed ${worktree.path}`);
  return removal;
}

async function removeAll(handle: RunHandle): Promise<Removal | undefined> {
  for (const { id } of handle.attempt.jobs) await endJob(handle, { id, collect: false });
  await halt(handle);
  // The removal says what is wrong with a worktree that cannot be read.
  await followPerson(handle).catch(() => {});
  const { crew, run } = handle;
  // A run that made nothing has nothing on its host, which may be one that never answered.
  const { worktree } = handle.checkout;
  if (worktree === undefined) return undefined;
  return tearDown(handle, await handle.site(), worktree, crew.runs.keepDir(run));
}

function mergedRemoval(earlier: Removal | undefined, removal: Removal | undefined): Removal | undefined {
  if (earlier === undefined || removal === undefined) return removal ?? earlier;
  const saved = new Map([...earlier.saved, ...removal.saved].map((each) => [each.ref, each]));
  return {
    ...removal,
    saved: [...saved.values()],
    keptFiles: [...new Set([...earlier.keptFiles, ...removal.keptFiles])],
    kept: earlier.kept || removal.kept ? [...(earlier.kept ?? []), ...(removal.kept ?? [])] : undefined,
  };
}

export async function cleanup(handle: RunHandle): Promise<void> {
  await noteMerge(handle);
  const removal = mergedRemoval(handle.checkout.removal, await removeAll(handle));
  handle.update({ ...finish(handle.run, removal?.leftBecause), removal });
}

export async function rollBackStart(handle: RunHandle): Promise<void> {
  const removal = await removeAll(handle);
  if (removal?.leftBecause !== undefined) return handle.update({ worked: true });
  handle.update({ worktree: undefined, base: undefined, head: undefined, promptWritten: false, installed: false });
}

export function archive(handle: RunHandle): void {
  handle.crew.runs.archive(handle.run);
}
