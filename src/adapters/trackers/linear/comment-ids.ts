import { digest } from "../common/digest.ts";

/** How often crew writes its comment anew after a person deletes it. */
const REPLACEMENTS = 4;

/** Linear takes only ids that look like a version 4 UUID. */
function derivedId(...parts: (string | number)[]): string {
  return digest(...parts).replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12})/, "$1-$2-4$3-8$4-$5");
}

export function claimCommentId(ticketId: string, attempt: number): string {
  return derivedId("claim", ticketId, attempt);
}

/** A deleted comment's id may stay taken, so its replacements have ids that any crew can work out. */
export function withReplacements(commentId: string): string[] {
  return [commentId, ...Array.from({ length: REPLACEMENTS }, (_, index) => derivedId("replacement", commentId, index))];
}

const POST_PREFIX_LENGTH = 18;

/** All of a ticket's posts start alike, so any crew knows them, and replies to them, with no marker in the text. */
export function postId(ticketId: string, key: string): string {
  const prefix = derivedId("post", ticketId).slice(0, POST_PREFIX_LENGTH);
  return prefix + derivedId("post", ticketId, key).slice(POST_PREFIX_LENGTH);
}

export function isPost(ticketId: string, commentId: string): boolean {
  return commentId.startsWith(derivedId("post", ticketId).slice(0, POST_PREFIX_LENGTH));
}
