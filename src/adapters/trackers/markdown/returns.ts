import type { Ticket } from "../../../domain/ticket.ts";
import type { Followed } from "../../../domain/tracker.ts";
import { unlessThrown } from "../../../os/files.ts";
import { oneLine } from "../../../os/text.ts";
import { readClaimMarker } from "../common/claim.ts";
import { statusNamed } from "./fields.ts";
import { type ReadFile, scan } from "./folder.ts";
import { messagesIn } from "./messages.ts";
import type { SideFiles } from "./side-files.ts";

/** A ticket's file when crew last saw it out of the todo status. */
interface Sighting {
  attempt: number;
  statusName?: string | undefined;
  /** The file's inode and creation time, which an edit in place keeps and git does not. */
  identity?: string | undefined;
  /** The ids of all the messages that it has held. */
  messages: string[];
  /** git has put todo back, and a person has been asked. Editing the rest of the file is no answer. */
  asked?: boolean;
}

/** Why a ticket that was started says todo again, when that is not a person's wish for another attempt. */
export type Return = { last: Sighting } & (
  | { cause: "git" }
  | { cause: "unknown"; error: string }
  | { cause: "message"; statusName: string; over: boolean }
);

function identityOf({ stats }: ReadFile): string | undefined {
  return stats?.birthtimeMs ? `${stats.ino} ${stats.birthtimeMs}` : undefined;
}

function messageIds({ id, fields }: ReadFile): string[] {
  return messagesIn(id, fields.description, 0).map((message) => message.id);
}

/** Tells apart the ways in which a ticket's file comes to say todo after it was started. */
export class Returns {
  readonly #directory: string;
  readonly #side: SideFiles;
  /** By ticket id, git's answer for one version of the file. */
  readonly #answers = new Map<string, { version: string; byGit: boolean }>();

  constructor(directory: string, side: SideFiles) {
    this.#directory = directory;
    this.#side = side;
  }

  /** Remembers a file that is out of the todo status, and with `asked` one that git has put back. */
  note(file: ReadFile, asked = false): void {
    const attempt = this.#side.lastAttempt(file.id);
    if (attempt === 0 || file.problem || (file.fields.status === "todo" && !asked)) return;
    const last = this.#stored(file.id, attempt);
    const messages = [...new Set([...(last?.messages ?? []), ...messageIds(file)])];
    const statusName = asked ? last?.statusName : file.fields.statusName.replace(/[^\w -]/g, "").trim();
    const sighting: Sighting = { attempt, statusName, identity: identityOf(file), messages, asked };
    this.#side.write(`.last-seen/${file.id}.json`, JSON.stringify(sighting));
  }

  forget(id: string): void {
    this.#side.remove(`.last-seen/${id}.json`);
  }

  /** Undefined for a ticket that is not back in todo, or that a person has put there. */
  async explain(file: ReadFile, run?: Followed): Promise<Return | undefined> {
    if (file.problem || file.fields.status !== "todo") return undefined;
    const attempt = this.#side.lastAttempt(file.id);
    const claim = `${file.id}/run-${attempt}.md`;
    const state = readClaimMarker(this.#side.read(claim) ?? "")?.state;
    const messages = messageIds(file);
    // An older crew noted nothing, and `git clean -x` removes the notes.
    const startedBy = this.#side.writtenAt(claim) ?? (run?.commentId ? run.since : Number.POSITIVE_INFINITY);
    const unnoted = state !== "open" && (file.stats?.mtimeMs ?? 0) > startedBy ? { attempt, messages } : undefined;
    const last: Sighting | undefined = this.#stored(file.id, attempt) ?? unnoted;
    if (last === undefined) return undefined;
    try {
      if (await this.#byGit(file, last)) return { cause: "git", last };
    } catch (error) {
      return { cause: "unknown", error: oneLine((error as Error).message), last };
    }
    const { statusName } = last;
    // Whoever takes a ticket out of the backlog means it, with or without a message.
    if (statusName && statusNamed(statusName) !== "backlog" && messages.some((id) => !last.messages.includes(id))) {
      return { cause: "message", statusName, over: state === "over" || statusNamed(statusName) === "terminal", last };
    }
    return last.asked ? { cause: "git", last } : undefined;
  }

  async #byGit(file: ReadFile, { identity }: Sighting): Promise<boolean> {
    if (identity && identity === identityOf(file)) return false;
    const known = this.#answers.get(file.id);
    if (known?.version === file.version) return known.byGit;
    const byGit = await (await import("./git-writes.ts")).wasWrittenByGit(file.path);
    if (scan(this.#directory, file.id)[0]?.version !== file.version) throw new Error("the file is being changed");
    this.#answers.set(file.id, { version: file.version, byGit });
    return byGit;
  }

  #stored(id: string, attempt: number): Sighting | undefined {
    // The note may be missing, or cut short by a power cut.
    const sighting = unlessThrown<Sighting>(() => JSON.parse(this.#side.read(`.last-seen/${id}.json`) ?? ""));
    return sighting?.attempt === attempt ? sighting : undefined;
  }
}

/** The ticket as crew should take it: in its old status when only a message was meant, and otherwise held. */
export function afterReturn(ticket: Ticket, back: Return, hasRun: boolean): Ticket {
  if (back.cause === "message" && hasRun && !back.over) {
    return { ...ticket, status: statusNamed(back.statusName) ?? "other", statusName: back.statusName };
  }
  const what = {
    git: "git has put its status back to todo after it was started",
    unknown: `Its status is back at todo, and git cannot say who did that (${"error" in back && back.error})`,
    message: "It was saved as todo with a new @crew line, but its run is over, so no agent got that message",
  }[back.cause];
  const leave = `set its status back to ${back.last.statusName ?? "what it was"}`;
  const problem = `${what}. To work it again, run \`crew run --ticket ${ticket.identifier}\`. If not, ${leave}.`;
  return { ...ticket, problem };
}
