import type { Followed, TicketMessage } from "../../../domain/tracker.ts";
import { addressedText } from "../common/address.ts";
import { readClaimMarker } from "../common/claim.ts";
import type { Trust } from "./authors.ts";
import { isPost, withReplacements } from "./comment-ids.ts";
import { HOLD_MARKER } from "./holds.ts";
import type { CommentNode } from "./shapes.ts";

export function byAge(one: CommentNode, other: CommentNode): number {
  return Date.parse(one.createdAt) - Date.parse(other.createdAt);
}

/** A run's comment or a hold's. crew writes with a person's key, so only a marker tells them from that person's. */
export function isStatusComment({ body, parentId }: CommentNode): boolean {
  return !parentId && (readClaimMarker(body) !== undefined || HOLD_MARKER.test(body));
}

function isCrews(comment: CommentNode): boolean {
  return isStatusComment(comment) || isPost(comment.issueId ?? "", comment.id);
}

function answersCrew({ parentId }: CommentNode, { ticketId, commentId }: Followed): boolean {
  if (!parentId) return false;
  return isPost(ticketId, parentId) || (commentId !== undefined && withReplacements(commentId).includes(parentId));
}

export function toMessages(comments: CommentNode[], followed: readonly Followed[], trust: Trust): TicketMessage[] {
  const runs = new Map(followed.map((run) => [run.ticketId, run]));
  return comments.toSorted(byAge).flatMap((comment) => {
    const { id, body } = comment;
    const run = runs.get(comment.issueId ?? "");
    const createdAt = Date.parse(comment.createdAt);
    const author = trust(comment);
    if (!run || createdAt < run.since || !author || isCrews(comment)) return [];
    const addressed = addressedText(body);
    const text = addressed ?? (answersCrew(comment, run) ? body : "");
    const mayCommand = addressed !== undefined && !author.isBot;
    return text.trim() ? { id, ticketId: run.ticketId, author: author.name, text, createdAt, mayCommand } : [];
  });
}

/** By ticket id, oldest first. */
export function toReplies(comments: CommentNode[], trust: Trust): Map<unknown, string[]> {
  const replies = new Map<unknown, string[]>();
  for (const comment of comments.toSorted(byAge)) {
    if (!trust(comment) || isCrews(comment)) continue;
    const texts = replies.get(comment.issueId) ?? [];
    texts.push(addressedText(comment.body) ?? comment.body);
    replies.set(comment.issueId, texts);
  }
  return replies;
}
