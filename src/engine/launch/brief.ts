import { type TicketContext, textsOf } from "../../domain/context.ts";
import { CrewError } from "../../domain/errors.ts";
import type { FileWrite } from "../../domain/host.ts";
import type { RunPatch } from "../../domain/patch.ts";
import type { Run } from "../../domain/run.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Site } from "../../domain/site.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { TicketImage, Tracker } from "../../domain/tracker.ts";
import { toldOf } from "../../plan/edits.ts";
import { askedBy } from "../../plan/ticket-lines.ts";
import { renderContext } from "../../text/context.ts";
import { editMessage, renderBrief, withWishes } from "../../text/prompt.ts";
import type { RunHandle } from "../run-handle.ts";

const MAX_BRIEF = 64 * 1024 * 1024;
const TASK = "{{ticket}}: {{title}}\n{{url}}\n\n{{description}}";

export interface Brief {
  text: string;
  /** Not yet on the host. */
  files: FileWrite[];
  /** Goes into the record with `promptWritten`. */
  told?: RunPatch;
  warnings: string[];
}

export function known(ticket: Ticket | undefined): Ticket {
  if (ticket === undefined) throw new CrewError("the tracker no longer has the ticket");
  return ticket;
}

function briefPath(site: Site, run: Run): string {
  return `${runPaths(site.host.stateDir, run.name).control}/brief`;
}

function taskPath(site: Site, run: Run): string {
  return `${runPaths(site.host.stateDir, run.name).control}/task`;
}

/** The ticket and its context as the agent last had them, for the roles. */
export async function readTask(site: Site, run: Run): Promise<string> {
  return (await site.host.read(taskPath(site, run), { limit: MAX_BRIEF }))?.content.toString() ?? run.ticket.title;
}

async function readTicket({ crew, attempt }: RunHandle, ticket: Ticket): Promise<[TicketContext, TicketImage[]]> {
  const tracker = await crew.tracker();
  const readThread = async (): Promise<[TicketContext, Awaited<ReturnType<Tracker["images"]>>]> => {
    const context = await tracker.context(ticket);
    return [context, await tracker.images({ description: textsOf(context).join("\n\n") })];
  };
  const [own, [context, more]] = await Promise.all([tracker.images(ticket), readThread()]);
  const waiting = new Set(attempt.messages.flatMap(({ id, state }) => (state === "queued" ? id : [])));
  const thread = context.thread.filter(({ id }) => !waiting.has(id));
  const others = more.images.map((image) => ({ ...image, name: `context-${image.name}` }));
  return [
    { ...context, thread, warnings: [...own.warnings, ...context.warnings, ...more.warnings] },
    [...own.images, ...others],
  ];
}

/** `edit` is what tells an agent that has had an earlier text. */
export async function composeBrief(
  handle: RunHandle,
  site: Site,
  found: Ticket,
): Promise<Brief & { ticket: Ticket; edit: Pick<Brief, "text" | "files"> }> {
  const { crew, run, checkout } = handle;
  const { input } = runPaths(site.host.stateDir, run.name);
  const [context, pictures] = await readTicket(handle, found);
  // A ticket that was read by itself comes without its replies.
  const said = context.thread.flatMap(({ author, text }) => (author === "crew" ? [] : text.replace(/^@crew\W*/i, "")));
  const ticket = { ...found, replies: found.replies ?? said };
  const placed = <File extends { name: string }>(file: File): File & { path: string } => ({
    ...file,
    path: `${input}/${file.name}`,
  });
  const images = pictures.map(placed);
  const { text: shown, whole } = renderContext(context, input);
  const worktree = (checkout.worktree ?? site.worktrees.locate(checkout.repository, run.name)).path;
  const facts = { worktree, images, context: shown };
  const text = withWishes(renderBrief(crew.config.prompts.initial, ticket, facts), askedBy(ticket));
  const task = renderBrief(TASK, ticket, facts);
  const files = [
    { path: briefPath(site, run), content: text },
    { path: taskPath(site, run), content: task },
    ...(whole === undefined ? [] : [{ path: `${input}/context.md`, content: whole }]),
    ...[...images, ...context.files.map(placed)].map(({ path, content }) => ({ path, content })),
  ];
  const edited = { path: `${input}/ticket.md`, content: task };
  const edit = { text: editMessage(ticket, edited.path, askedBy(ticket)), files: [edited] };
  return { text, files, ticket, told: toldOf(run, ticket), warnings: context.warnings, edit };
}

/** The attempt's first prompt. It is kept on the host, so that a relaunch needs no tracker. */
export async function briefFor(handle: RunHandle, site: Site, found: Ticket | undefined): Promise<Brief> {
  const { run } = handle;
  const kept = run.attempt.promptWritten ? await site.host.read(briefPath(site, run), { limit: MAX_BRIEF }) : undefined;
  return kept ? { text: kept.content.toString(), files: [], warnings: [] } : composeBrief(handle, site, known(found));
}
