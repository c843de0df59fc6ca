import type { Followed, TicketMessage } from "../../../domain/tracker.ts";
import { addressedText } from "../common/address.ts";
import { readClaimMarker } from "../common/claim.ts";
import { withReplacements } from "./comment-ids.ts";
import { HOLD_MARKER } from "./holds.ts";
import type { CommentNode } from "./shapes.ts";

function messageText({ body, parentId }: CommentNode, { commentId }: Followed): string | undefined {
  // crew writes with a person's key, so only a marker tells its comments from theirs. It never writes replies.
  if (!parentId) return readClaimMarker(body) || HOLD_MARKER.test(body) ? undefined : addressedText(body);
  const inThread = commentId !== undefined && withReplacements(commentId).includes(parentId);
  return addressedText(body) ?? (inThread ? body : undefined);
}

export function toMessages(comments: CommentNode[], followed: readonly Followed[]): TicketMessage[] {
  const runs = new Map(followed.map((run) => [run.ticketId, run]));
  return comments
    .flatMap((comment) => {
      const { id, user, botActor, externalUser } = comment;
      const run = runs.get(comment.issueId ?? "");
      const createdAt = Date.parse(comment.createdAt);
      if (!run || createdAt < run.since || !user || user.guest || user.app || botActor || externalUser) return [];
      const text = messageText(comment, run);
      return text?.trim() ? { id, ticketId: run.ticketId, author: user.name, text, createdAt } : [];
    })
    .sort((one, other) => one.createdAt - other.createdAt);
}
