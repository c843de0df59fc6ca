// A reply's life: owed when the agent is sent a comment, answered when its turn ends, due when its work is delivered.
import type { Reply } from "../domain/checkout.ts";
import { REPLY_LINE } from "../domain/description.ts";
import type { ReviewComment } from "../domain/forge.ts";
import type { RunPatch } from "../domain/patch.ts";
import { checkoutOf, deliveryOf, type Run } from "../domain/run.ts";

const MAX_ANSWER = 4000;

/** What a comment shares its reply with. */
export function subjectOf({ thread, id }: Pick<Reply, "thread" | "id">): string {
  return thread ?? id;
}

/** One for each thread, and one for each comment outside any. */
export function repliesOwed(run: Run, comments: readonly ReviewComment[], message: string): Reply[] {
  const { replies = [], delivered: from = "" } = deliveryOf(run);
  const first = Math.max(0, ...replies.map(({ number }) => number)) + 1;
  const last = new Map(comments.map((comment) => [subjectOf(comment), comment]));
  return [...last.values()].map(({ id, thread, url }, at) => ({ id, thread, url, number: first + at, message, from }));
}

/**
 * Takes the agent's answers from the words that ended its turn. `closing` is the part of them that stands in for an
 * answer that it did not mark. Undefined when the turn was about no comment.
 */
export function withAnswers(run: Run, words: string, closing: string): RunPatch | undefined {
  const { replies = [] } = deliveryOf(run);
  const wasSent = (id: string): boolean =>
    run.attempt.messages.some((each) => each.id === id && (each.state === "sent" || each.state === "delivered"));
  const open = replies.filter(({ commit, message }) => commit === undefined && wasSent(message));
  if (open.length === 0) return undefined;
  const parts = words.split(REPLY_LINE);
  const marked = new Map<number, string>();
  for (let at = 1; at < parts.length; at += 2) marked.set(Number(parts[at]), parts[at + 1] ?? "");
  const general = (marked.size === 0 || REPLY_LINE.test(closing) ? closing.split(REPLY_LINE)[0] : "") ?? "";
  const answered = (reply: Reply): Reply => {
    const answer = (marked.get(reply.number) ?? (reply.answer || general)).trim();
    return { ...reply, answer: answer.length > MAX_ANSWER ? `${answer.slice(0, MAX_ANSWER)}…` : answer };
  };
  return { replies: replies.map((reply) => (open.includes(reply) ? answered(reply) : reply)) };
}

/** For a run whose checks are over. No reply tells of work that the pull request does not have. */
export function withRepliesDue(run: Run): RunPatch | undefined {
  const { replies = [], delivered } = deliveryOf(run);
  const isReady = ({ answer, commit }: Reply): boolean => answer !== undefined && commit === undefined;
  if (checkoutOf(run).head !== delivered || !replies.some(isReady)) return undefined;
  return { replies: replies.map((reply) => (isReady(reply) ? { ...reply, commit: delivered } : reply)) };
}
