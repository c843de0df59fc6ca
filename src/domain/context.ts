// What the team knows about a ticket besides its title and description. It holds no outsider's words.

export interface ThreadComment {
  id: string;
  author: string;
  text: string;
  createdAt: number;
  /** Who wrote the comment that this answers, if that one is shown. */
  replyTo?: string | undefined;
}

export interface TicketLink {
  title: string;
  url: string;
}

/** A parent or a blocker. */
export interface Relative {
  identifier: string;
  statusName: string;
  /** Undefined when an outsider wrote it. */
  text: { title: string; description: string } | undefined;
  /** Such as its pull request. */
  links: TicketLink[];
  /** Its last few, oldest first. */
  comments: ThreadComment[];
}

export interface AttachedFile {
  title: string;
  /** A safe file name, unique within the ticket. */
  name: string;
  content: Uint8Array;
  /** Undefined for a file that is not text, such as a PDF. */
  text: string | undefined;
}

export interface TicketContext {
  /** Oldest first. */
  thread: ThreadComment[];
  /** The nearest first. */
  parents: Relative[];
  blockers: Relative[];
  files: AttachedFile[];
  links: TicketLink[];
  /** How many comments, descriptions and attachments are outsiders'. */
  leftOut: number;
  /** What could not be had. */
  warnings: string[];
}

export const RELATIVE_COMMENTS = 5;

/** The Markdown in which files and images may be named. */
export function textsOf({ thread, parents }: Pick<TicketContext, "thread" | "parents">): string[] {
  return [...thread.map(({ text }) => text), ...parents.flatMap(({ text }) => text?.description ?? [])];
}
