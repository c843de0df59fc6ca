import type { Attempt } from "./attempt.ts";
import type { TicketContext } from "./context.ts";
import type { TargetStatus, Ticket, TicketRef } from "./ticket.ts";

/** A run whose ticket is read whatever has become of it. */
export interface Followed {
  ticketId: string;
  /** The run's comment: replies to it are messages. */
  commentId: string | undefined;
  /** Comments older than this are not messages. */
  since: number;
}

/** A member's or a trusted bot's reply to one of crew's comments, or their comment starting `@crew` (given without that word). */
export interface TicketMessage {
  id: string;
  ticketId: string;
  author: string;
  text: string;
  createdAt: number;
  /** A person began it with `@crew`. */
  mayCommand?: boolean;
}

export interface TicketCommand {
  action: "approve" | "overrule" | "pause" | "resume" | "reject";
  /** What follows the command: the reason for a rejection, or else something more for the agent. */
  text: string;
}

export interface Board {
  /** Agent-labelled tickets in the todo or in-progress status, and each followed ticket that still exists. */
  tickets: Ticket[];
  /** Oldest first. Never an outsider's comment or one of crew's own. */
  messages: TicketMessage[];
}

/** How much is listed besides the followed tickets: nothing, the tickets in progress, or those and the queue. */
export type Reach = "followed" | "in-progress" | "board";

export interface Claimant {
  /** Stable for one crew state directory. */
  id: string;
  /** For people: `user@machine`. */
  name: string;
}

export type Claim = NonNullable<Attempt["claim"]>;
export type ClaimResult = ({ won: true } & Claim) | { won: false; reason: string };

export interface RunComment {
  claim: Claim;
  claimant: Claimant;
  /** Markdown. */
  body: string;
  /** The ticket has left the todo status under this claim, or the run is over: seen in todo again, it is free. */
  settled: boolean;
  /** The run has been cleaned up, so the ticket is free in any status. */
  over?: boolean;
  /** The run holds no slot, so its ticket takes none from another crew whatever its status. */
  idle?: boolean;
}

/** A comment of its own, which notifies people as an edit does not. */
export interface Post {
  /** Letters, digits and `-`. A ticket gets one comment for each key. */
  key: string;
  /** Markdown. */
  body: string;
  /** Opens it with a mention of the assignee, or else of whoever filed the ticket. */
  mentions?: boolean;
}

export interface TicketImage {
  url: string;
  /** A safe file name, unique within the ticket. */
  name: string;
  content: Uint8Array;
}

export interface NewTicket {
  title: string;
  description: string;
  labels: string[];
}

export interface Subscription {
  /** The same key means the same listener, so an open one can be kept when the config is reloaded. */
  key: string;
  open(onChange: () => void): Promise<{ close(): void }>;
}

/**
 * Every call has a deadline and rejects with a CrewError whose kind says whether to try again. Every write but
 * `create` is safe to repeat, and writes made close together travel together.
 */
export interface Tracker {
  /** Complete or not at all: a partial board would look like tickets that went away. */
  list(followed: readonly Followed[], reach?: Reach): Promise<Board>;
  /** Whether `list` might now answer differently. Cheap enough to ask every few seconds. */
  changed(followed: readonly Followed[]): Promise<boolean>;
  /** How long to leave before the next `changed`, given what is left of the rate limit. */
  probeDelayMs(): number;
  /** By identifier in any letter case, whatever its labels or status. */
  get(identifier: string): Promise<Ticket | undefined>;
  /**
   * A fresh read by stable id, wherever the ticket has gone. Undefined only when it no longer exists. Reads made
   * close together travel together.
   */
  read(ticket: TicketRef): Promise<Ticket | undefined>;
  /** What the source calls a status. */
  statusName(status: TargetStatus): string;
  /** False when the ticket's team has no in-review status; any other missing status is an error. */
  move(ticket: TicketRef, status: TargetStatus): Promise<boolean>;
  /**
   * Takes the ticket by creating the run's comment under an id derived from ticket and attempt, starting from
   * `firstAttempt`. An unsettled claim of our own is won again; another's is lost. A settled one yields to the
   * next attempt only if a fresh read shows the ticket still in the status that `ticket` has.
   */
  claim(ticket: Ticket, claimant: Claimant, body: string, firstAttempt: number): Promise<ClaimResult>;
  /** Rewrites the run's comment. */
  comment(ticket: TicketRef, comment: RunComment): Promise<void>;
  /** Keeps one comment that says why a ticket without a run is held; undefined removes it, or if people have answered says that it is over. */
  noteHold(ticket: TicketRef, body: string | undefined): Promise<void>;
  post(ticket: TicketRef, post: Post): Promise<void>;
  /** Reads made close together travel together. A file that cannot be had is a warning. */
  context(ticket: Ticket): Promise<TicketContext>;
  /** When someone who is neither a member nor a trusted bot last changed the title or the description. */
  outsiderEditedAt(ticket: TicketRef): Promise<number | undefined>;
  /** The uploaded images that a text shows. One that cannot be had is a warning, and the rest still come. */
  images(text: Pick<Ticket, "description">): Promise<{ images: TicketImage[]; warnings: string[] }>;
  link(ticket: TicketRef, link: { url: string; title: string }): Promise<void>;
  /** Files a ticket in the todo status. */
  create(ticket: NewTicket): Promise<Ticket>;
  /** Only for a source that is set up to say when it has changed. */
  subscription?: Subscription;
}
