import type { PullRequest } from "../../../domain/forge.ts";
import { inert } from "../../../os/text.ts";
import type { Remark, Thread } from "./shapes.ts";

const TRUSTED = new Set(["OWNER", "MEMBER", "COLLABORATOR"]);
const REPLY_MARK = "<!-- groundcrew:reply ";
/** For one look at a pull request, so that a crowd of strangers cannot use up the rate limit. */
const MAX_PEOPLE_ASKED_ABOUT = 50;
const MAX_UNHEARD_NAMED = 10;

export interface Placed {
  remark: Remark;
  thread?: Thread;
}

export interface Trust {
  bots: readonly string[];
  hasAccess(login: string): Promise<boolean>;
}

/** crew writes under the user's own login, so only this opening tells its replies from their words. */
export function replyMark(id: string): string {
  return `${REPLY_MARK}${id} -->`;
}

function botName(name: string): string {
  return name.toLowerCase().replace(/^@|\[bot\]$/g, "");
}

/** The one way by which anyone's words leave the adapter. */
export async function trustedComments(
  all: readonly Placed[],
  trust: Trust,
): Promise<Pick<PullRequest, "comments" | "unheard">> {
  const comments: PullRequest["comments"] = [];
  const unheard = new Set<string>();
  const access = new Map<string, boolean>();

  async function isTrusted({ authorAssociation, viewerDidAuthor }: Remark, login: string): Promise<boolean> {
    if (viewerDidAuthor || TRUSTED.has(authorAssociation)) return true;
    // A member who keeps that private is shown as a contributor, or as nobody.
    if (!access.has(login) && access.size < MAX_PEOPLE_ASKED_ABOUT) access.set(login, await trust.hasAccess(login));
    return access.get(login) ?? false;
  }

  for (const { remark, thread } of all) {
    const { id, url, author, state, isMinimized, body } = remark;
    const text = inert(body).trim();
    if (author === null || state === "PENDING" || isMinimized || text === "" || text.startsWith(REPLY_MARK)) continue;
    // Anyone can register a user under a bot's name, so the list counts for apps alone.
    const isBot = author.__typename === "Bot";
    const name = isBot ? `${author.login}[bot]` : author.login;
    if (isBot ? trust.bots.some((bot) => botName(bot) === botName(name)) : await isTrusted(remark, name)) {
      comments.push({
        id,
        url,
        author: name,
        thread: thread?.id,
        path: thread?.path,
        line: thread?.line ?? undefined,
        text,
      });
    } else unheard.add(name);
  }
  return { comments, unheard: [...unheard].slice(0, MAX_UNHEARD_NAMED) };
}

/**
 * The "Comment" reviews, and the requests for changes that stand: one does until its author approves or a later review
 * of theirs is dismissed. Oldest first.
 */
export function standingReviews(reviews: readonly Remark[]): Remark[] {
  const settledAt = new Map<string | undefined, number>();
  for (const [at, { state, author }] of reviews.entries()) {
    if (state === "APPROVED" || state === "DISMISSED") settledAt.set(author?.login, at);
  }
  return reviews.filter(({ author, state }, at) => state === "COMMENTED" || at > (settledAt.get(author?.login) ?? -1));
}
