import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { badInput, CrewError } from "../../../domain/errors.ts";
import { agentLabels, type Ticket, type TicketRef } from "../../../domain/ticket.ts";
import type { Board, Followed, NewTicket, Reach, TicketMessage, Tracker } from "../../../domain/tracker.ts";
import { replaceFile, unlessThrown } from "../../../os/files.ts";
import { decodeText, oneLine } from "../../../os/text.ts";
import { type ClaimStore, readClaimMarker, takeClaim, withClaimMarker } from "../common/claim.ts";
import { collectImages } from "../common/images.ts";
import { howToReply, readContext } from "./context.ts";
import { readFields } from "./fields.ts";
import { identifierOf, type ReadFile, readTicketFile, scan, type TicketFile } from "./folder.ts";
import { withStatus } from "./front-matter.ts";
import { localImages } from "./local-files.ts";
import { messagesIn } from "./messages.ts";
import { readRelated } from "./related.ts";
import { afterReturn, Returns } from "./returns.ts";
import { createExclusively, SideFiles } from "./side-files.ts";
import { idOfReference, toTickets } from "./tickets.ts";

const STATUS_NAMES = { todo: "todo", inProgress: "in-progress", inReview: "in-review", done: "done" };
const LISTED: Record<Reach, string[]> = { followed: [], "in-progress": ["inProgress"], board: ["todo", "inProgress"] };
const PROBE_DELAY_MS = 1000;
/** File times come from a coarser clock than `Date.now`. */
const FILE_CLOCK_LAG_MS = 20;

function stateOf(files: TicketFile[], followed: readonly Followed[]): string {
  return [...files.map(({ version }) => version), ...followed.map(({ ticketId }) => ticketId).sort()].join("\n");
}

function moveFile(file: ReadFile, statusName: string): void {
  if (file.problem) throw badInput(file.problem);
  const path = realpathSync(file.path);
  const content = withStatus(readFileSync(path), statusName);
  if (unlessThrown(() => readFields(decodeText(content)))?.statusName !== statusName) {
    throw badInput(
      `Cannot change the status in ${file.path}`,
      "Write it on one unindented line, such as `status: todo`.",
    );
  }
  replaceFile(path, content, { mode: statSync(path).mode & 0o777, durable: true });
}

export function markdownTracker(directory: string): Tracker {
  const side = new SideFiles(directory);
  const returns = new Returns(directory, side);
  let parsed = new Map<string, ReadFile>();
  let listedState: string | undefined;
  /** Of the tickets that others had in progress at the last list. */
  let listedIdle = new Map<string, boolean>();

  function isIdle(id: string): boolean {
    return readClaimMarker(side.read(`${id}/run-${side.lastAttempt(id)}.md`) ?? "")?.idle ?? false;
  }

  function readAll(): ReadFile[] {
    parsed = new Map(scan(directory).map((file) => [file.version, parsed.get(file.version) ?? readTicketFile(file)]));
    return [...parsed.values()];
  }

  function readOne({ id }: Pick<TicketRef, "id">): ReadFile | undefined {
    return scan(directory, id).map(readTicketFile)[0];
  }

  function setStatus(file: ReadFile, statusName: string): void {
    moveFile(file, statusName);
    const moved = readOne(file);
    if (moved) returns.note(moved);
  }

  async function read({ id }: TicketRef): Promise<Ticket | undefined> {
    const files = readAll();
    const file = files.find((each) => each.id === id);
    const ticket = toTickets(files, new Set([id])).find((each) => each.id === id);
    const back = file && !ticket?.problem ? await returns.explain(file) : undefined;
    return ticket && back ? afterReturn(ticket, back, true) : ticket;
  }

  /** A ticket that a person names is taken as it is written, which answers any question about its status. */
  function get(identifier: string): Ticket | undefined {
    const wanted = idOfReference(identifier);
    return toTickets(readAll(), new Set()).find(({ id }) => id === wanted);
  }

  function newMessages(file: ReadFile | undefined, { commentId, since }: Followed): TicketMessage[] {
    if (!file?.stats || file.stats.ctimeMs + FILE_CLOCK_LAG_MS < since) return [];
    const messages = messagesIn(file.id, file.fields.description, Math.max(since, Math.ceil(file.stats.ctimeMs)));
    const inPrompt = new Set(messages.length > 0 && commentId ? side.read(`${commentId}.seen`)?.split("\n") : []);
    return messages.filter(({ id }) => !inPrompt.has(id));
  }

  function claimStore(ticket: Ticket): ClaimStore {
    const commentId = (attempt: number): string => `${ticket.id}/run-${attempt}.md`;
    return {
      commentId,
      async create(attempt, text): Promise<boolean> {
        // `@crew` lines that the prompt will hold are not sent again as messages.
        const seen = messagesIn(ticket.id, ticket.description, 0).map(({ id }) => id);
        if (seen.length > 0) side.create(`${commentId(attempt)}.seen`, seen.join("\n"));
        const created = side.create(commentId(attempt), text);
        if (created) returns.forget(ticket.id);
        return created;
      },
      read: async (attempt) => side.read(commentId(attempt)),
      statusNameNow: async () => readOne(ticket)?.fields.statusName,
    };
  }

  function create({ title, description, labels }: NewTicket): Ticket {
    const stem = identifierOf(title.slice(0, 40).replaceAll(".", " ")).toLowerCase();
    const yaml = `title: ${JSON.stringify(title)}\nstatus: todo\nlabels: ${JSON.stringify(labels)}\n`;
    const taken = new Set(scan(directory).map(({ id }) => id));
    for (let count = 1; ; count += 1) {
      const id = count === 1 ? stem : `${stem}-${count}`;
      // A deleted ticket's claims, and perhaps its run, still go by its name.
      if (taken.has(id) || side.read(`${id}/run-1.md`) !== undefined) continue;
      if (!createExclusively(join(directory, `${id}.md`), `---\n${yaml}---\n${description}`)) continue;
      const ticket = get(id);
      if (!ticket) throw new CrewError(`${id}.md was removed from ${directory} as soon as it was written`);
      return ticket;
    }
  }

  return {
    async list(followed, reach = "board"): Promise<Board> {
      const files =
        reach === "followed"
          ? readRelated(
              directory,
              followed.map(({ ticketId }) => ticketId),
            )
          : readAll();
      listedState = stateOf(files, followed);
      const runs = new Map(followed.map((run) => [run.ticketId, run]));
      const followedIds = new Set(runs.keys());
      const byId = new Map(files.map((file) => [file.id, file]));
      const isActive = (ticket: Ticket): boolean =>
        LISTED[reach].includes(ticket.status) && agentLabels(ticket).length > 0;
      const written = toTickets(files, followedIds).filter((ticket) => followedIds.has(ticket.id) || isActive(ticket));
      const claimed = side.ticketIds();
      const tickets: Ticket[] = [];
      for (const ticket of written) {
        const [file, run] = [byId.get(ticket.id), runs.get(ticket.id)];
        const back =
          file && !ticket.problem && (run || claimed.has(ticket.id)) ? await returns.explain(file, run) : undefined;
        // git may be able to say next time, with no file changed.
        if (back?.cause === "unknown") listedState = undefined;
        tickets.push(back ? afterReturn(ticket, back, run !== undefined) : ticket);
      }
      const others = tickets.filter(({ id, status }) => status === "inProgress" && !followedIds.has(id));
      listedIdle = new Map(others.map(({ id }) => [id, isIdle(id)]));
      return {
        tickets: tickets.map((ticket) => (listedIdle.get(ticket.id) ? { ...ticket, idle: true } : ticket)),
        messages: followed
          .flatMap((run) => newMessages(byId.get(run.ticketId), run))
          .sort((one, other) => one.createdAt - other.createdAt),
      };
    },
    changed: async (followed) =>
      stateOf(scan(directory), followed) !== listedState || [...listedIdle].some(([id, idle]) => isIdle(id) !== idle),
    probeDelayMs: () => PROBE_DELAY_MS,
    get: async (identifier) => get(identifier),
    read,
    statusName: (status) => STATUS_NAMES[status],
    async move(ticket, status): Promise<boolean> {
      const file = readOne(ticket);
      if (!file) throw new CrewError(`${ticket.identifier} is no longer in ${directory}`);
      setStatus(file, STATUS_NAMES[status]);
      return true;
    },
    claim: (ticket, claimant, body, firstAttempt) =>
      takeClaim(claimStore(ticket), ticket, claimant, body, firstAttempt),
    async comment(ticket, { claim, claimant, body, ...state }): Promise<void> {
      side.write(
        claim.commentId,
        withClaimMarker(state.over ? body : body + howToReply(ticket.identifier), claimant, state),
      );
      const file = state.settled ? readOne(ticket) : undefined;
      if (file === undefined) return;
      // Each message changes the comment, so the status that came with it is mended here, and a list writes nothing.
      const back = state.over ? undefined : await returns.explain(file);
      if (back?.cause === "message" && !back.over) setStatus(file, back.statusName);
      else returns.note(file);
    },
    async noteHold(ticket, body): Promise<void> {
      if (body === undefined) side.remove(`${ticket.id}/held.md`);
      else side.write(`${ticket.id}/held.md`, `${body}${howToReply(ticket.identifier)}\n`);
      const file = side.lastAttempt(ticket.id) > 0 ? readOne(ticket) : undefined;
      if (file) returns.note(file, (await returns.explain(file))?.cause === "git");
    },
    async post(ticket, { key, body, mentions }): Promise<void> {
      const assignee = mentions && readOne(ticket)?.fields.assignee;
      const mention = assignee ? `@${oneLine(assignee).replace(/^@/, "")} ` : "";
      side.create(`${ticket.id}/${key}.md`, `${mention}${body}${howToReply(ticket.identifier)}\n`);
    },
    // Whoever can write in the folder is of the team.
    outsiderEditedAt: async () => undefined,
    context: (ticket) =>
      readContext(
        directory,
        side,
        ticket,
        (id) => [...parsed.values()].find((file) => file.id === id) ?? readOne({ id }),
      ),
    images: ({ description }) => collectImages(description, localImages(directory)),
    async link({ id }, { url, title }): Promise<void> {
      const lines = side.read(`${id}/links.md`)?.split("\n") ?? [];
      const others = lines.filter((line) => line !== "" && !line.endsWith(`<${url}>`));
      side.write(`${id}/links.md`, `${[...others, `- ${oneLine(title)} <${url}>`].join("\n")}\n`);
    },
    create: async (ticket) => create(ticket),
  };
}
