/** The statuses that crew moves a ticket to. */
export type TargetStatus = "todo" | "inProgress" | "inReview" | "done";

/** What a tracker's own status means under the user's config. `terminal` includes done, and `backlog` is any but todo in which work has not begun. */
export type TicketStatus = "backlog" | "todo" | "inProgress" | "inReview" | "terminal" | "other";

export interface TicketRef {
  /** Stable for life, through renames and team moves. */
  id: string;
  /** What people type, such as `ENG-12`. Letters, digits, `-`, `_` and `.` only: it names branches and files. */
  identifier: string;
}

export interface Blocker {
  /** Where the identifier is not enough to read it by. */
  id?: string;
  identifier: string;
  statusName: string;
  terminal: boolean;
}

/** What people write on a ticket. */
export interface TicketText {
  title: string;
  /** As the tracker stores it, byte for byte. */
  description: string;
  /** In lower case. A label `claude` in a group `agent` is given as `agent-claude`, and `shop` in `repo` as `repo:shop`. */
  labels: string[];
  /** Lines such as `Base: release/1.2` that are kept apart from the description, as in front matter. */
  header?: string | undefined;
}

/** Of an ancestor's labels, only those that name a repository are sure to be there. */
export interface Ancestor extends TicketText {
  id?: string;
  identifier: string;
}

export interface Ticket extends TicketRef, TicketText {
  url: string;
  status: TicketStatus;
  statusName: string;
  /** 1 is urgent, 4 is low, 0 is none. */
  priority: number;
  createdAt: number;
  hasChildren: boolean;
  /** Its parent, then that one's, up to `MAX_ANCESTORS`. */
  ancestors?: Ancestor[];
  blockers: Blocker[];
  /**
   * For one in todo, oldest first: trusted comments that may say where and how to work it. Those that start `@crew`
   * come without that word. Others are sure to be here only once it has been held, or if they have a line such as `Base:`.
   */
  replies?: string[] | undefined;
  /** The description without its messages, where those are written in it. */
  withoutMessages?: string;
  /** False for a ticket that is only followed: archived, deleted, outside the project or someone else's. */
  onBoard: boolean;
  /** In progress by its status, but the crew that last claimed it says that its run holds no slot. */
  idle?: boolean;
  /** Why this ticket cannot be worked as it is written, with the remedy. It alone is held. */
  problem?: string;
}

export const MAX_ANCESTORS = 5;
export const AGENT_LABEL_PREFIX = "agent-";

export function agentLabels(ticket: Ticket): string[] {
  return ticket.labels.filter((label) => label.startsWith(AGENT_LABEL_PREFIX));
}
