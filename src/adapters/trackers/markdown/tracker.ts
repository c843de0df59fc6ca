import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "../../../model/check.ts";
import { CrewError } from "../../../model/errors.ts";
import { agentLabels, type TargetStatus, type Ticket, type TicketRef } from "../../../model/ticket.ts";
import type { Board, Followed, NewTicket, TicketMessage, Tracker } from "../../../model/tracker.ts";
import { replaceFile } from "../../../os/files.ts";
import { decodeText, oneLine } from "../../../os/text.ts";
import { failedCheck } from "../common/check.ts";
import { type ClaimStore, readClaimMarker, takeClaim, withClaimMarker } from "../common/claim.ts";
import { collectImages } from "../common/images.ts";
import { readFields } from "./fields.ts";
import { identifierOf, type ReadFile, readTicketFile, scan, type TicketFile } from "./folder.ts";
import { withStatus } from "./front-matter.ts";
import { localImages } from "./local-images.ts";
import { messagesIn } from "./messages.ts";
import { createExclusively, SideFiles } from "./side-files.ts";
import { idOfReference, toTickets } from "./tickets.ts";

const STATUS_NAMES = { todo: "todo", inProgress: "in-progress", inReview: "in-review", done: "done" };
const PROBE_DELAY_MS = 1000;
/** File times come from a coarser clock than `Date.now`. */
const FILE_CLOCK_LAG_MS = 20;

function stateOf(files: TicketFile[], followed: readonly Followed[]): string {
  return [...files.map(({ version }) => version), ...followed.map(({ ticketId }) => ticketId).sort()].join("\n");
}

function moveFile(file: ReadFile, status: TargetStatus): void {
  if (file.problem) throw new CrewError(file.problem, { kind: "input" });
  const path = realpathSync(file.path);
  const content = withStatus(readFileSync(path), STATUS_NAMES[status]);
  if (!hasStatus(content, STATUS_NAMES[status])) {
    throw new CrewError(`Cannot change the status in ${file.path}`, {
      kind: "input",
      remedy: "Write it on one unindented line, such as `status: todo`.",
    });
  }
  replaceFile(path, content, { mode: statSync(path).mode & 0o777, durable: true });
}

function hasStatus(content: Buffer, statusName: string): boolean {
  try {
    return readFields(decodeText(content)).statusName === statusName;
  } catch {
    return false;
  }
}

export function markdownTracker(directory: string): Tracker {
  const side = new SideFiles(directory);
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

  function readOne({ id }: TicketRef): ReadFile | undefined {
    return scan(directory, id).map(readTicketFile)[0];
  }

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
        return side.create(commentId(attempt), text);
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

  function check(): Check[] {
    try {
      const tickets = toTickets(readAll(), new Set());
      return [
        { name: "Tickets", result: "pass", detail: `${tickets.length} in ${directory}` },
        ...tickets.flatMap(({ identifier, problem }): Check[] =>
          problem ? [{ name: `Ticket ${identifier}`, result: "warn", detail: "It is held", remedy: problem }] : [],
        ),
      ];
    } catch (error) {
      return [failedCheck("Tickets", error)];
    }
  }

  return {
    async list(followed): Promise<Board> {
      const files = readAll();
      listedState = stateOf(files, followed);
      const followedIds = new Set(followed.map(({ ticketId }) => ticketId));
      const byId = new Map(files.map((file) => [file.id, file]));
      const isActive = (ticket: Ticket): boolean =>
        (ticket.status === "todo" || ticket.status === "inProgress") && agentLabels(ticket).length > 0;
      const tickets = toTickets(files, followedIds).filter((ticket) => followedIds.has(ticket.id) || isActive(ticket));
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
    read: async ({ id }) => toTickets(readAll(), new Set([id])).find((ticket) => ticket.id === id),
    async move(ticket, status): Promise<boolean> {
      const file = readOne(ticket);
      if (!file) throw new CrewError(`${ticket.identifier} is no longer in ${directory}`);
      moveFile(file, status);
      return true;
    },
    claim: (ticket, claimant, body, firstAttempt) =>
      takeClaim(claimStore(ticket), ticket, claimant, body, firstAttempt),
    comment: async (_ticket, { claim, claimant, body, ...state }) =>
      side.write(claim.commentId, withClaimMarker(body, claimant, state)),
    noteHold: async ({ id }, body) =>
      body === undefined ? side.remove(`${id}/held.md`) : side.write(`${id}/held.md`, `${body}\n`),
    images: ({ description }) => collectImages(description, localImages(directory)),
    async link({ id }, { url, title }): Promise<void> {
      const lines = side.read(`${id}/links.md`)?.split("\n") ?? [];
      const others = lines.filter((line) => line !== "" && !line.endsWith(`<${url}>`));
      side.write(`${id}/links.md`, `${[...others, `- ${oneLine(title)} <${url}>`].join("\n")}\n`);
    },
    create: async (ticket) => create(ticket),
    check: async () => check(),
  };
}
