import { CrewError } from "../../domain/errors.ts";
import type { FileWrite } from "../../domain/host.ts";
import { checkoutOf, type Run } from "../../domain/run.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { renderBrief } from "../../text/prompt.ts";
import type { RunHandle } from "../run-handle.ts";

const MAX_BRIEF = 64 * 1024 * 1024;

export interface Brief {
  text: string;
  /** Not yet on the host. */
  files: FileWrite[];
}

export function known(ticket: Ticket | undefined): Ticket {
  if (ticket === undefined) throw new CrewError("the tracker no longer has the ticket");
  return ticket;
}

function taskPath(site: Site, run: Run): string {
  return `${runPaths(site.host.stateDir, run.name).control}/task`;
}

/** The ticket's own words as they were when the attempt began, for the roles. */
export async function readTask(site: Site, run: Run): Promise<string> {
  return (await site.host.read(taskPath(site, run), { limit: MAX_BRIEF }))?.content.toString() ?? run.ticket.title;
}

/** The attempt's first prompt. It is kept on the host, so that a relaunch needs no tracker. */
export async function briefFor(handle: RunHandle, site: Site, found: Ticket | undefined): Promise<Brief> {
  const { crew, run } = handle;
  const paths = runPaths(site.host.stateDir, run.name);
  const path = `${paths.control}/brief`;
  const kept = run.attempt.promptWritten ? await site.host.read(path, { limit: MAX_BRIEF }) : undefined;
  if (kept) return { text: kept.content.toString(), files: [] };

  const ticket = known(found);
  const { images, warnings } = await (await crew.tracker()).images(ticket);
  handle.warn(...warnings);
  const placed = images.map((image) => ({ ...image, path: `${paths.input}/${image.name}` }));
  const worktree = checkoutOf(run).worktree ?? site.worktrees.locate(checkoutOf(run).repository, run.name);
  const text = renderBrief(crew.config.prompts.initial, ticket, worktree.path, placed);
  const task = renderBrief("{{ticket}}: {{title}}\n\n{{description}}", ticket, worktree.path, placed);
  return { text, files: [{ path, content: text }, { path: taskPath(site, run), content: task }, ...placed] };
}
