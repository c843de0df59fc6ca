import * as z from "zod";
import type { Followed } from "../../../domain/tracker.ts";
import type { LinearClient } from "./client.ts";
import { probe, RECENT_COUNT } from "./queries.ts";
import { listOf, type Recent, recent, type Version, version } from "./shapes.ts";

/** What one `list` saw. */
export interface Listed {
  /** The `updatedAt` of each ticket, blocker, ancestor and claim, by id. */
  versions: Map<string, string>;
  commentIds: Set<string>;
  followedIds: Set<string>;
  /** Any comment on one of these may release it. */
  heldIds: Set<unknown>;
  /** Whether they take a slot depends on their claims, unless they are followed. */
  inProgressIds: string[];
  recent: Recent;
}

const probeAnswer = z.object({ ...recent.shape, board: listOf(version), claims: listOf(version).optional() });

/** A write can become visible after a later one. */
const OVERLAP_MS = 5000;

function commentVersions({ recentComments }: Recent): Version[] {
  return recentComments?.nodes.map(({ id, createdAt }) => ({ id, updatedAt: createdAt })) ?? [];
}

/** Only Linear's own timestamps are used, so this machine's clock does not matter. */
function since([newest]: Version[]): string {
  return newest ? new Date(Date.parse(newest.updatedAt) - OVERLAP_MS).toISOString() : "-P1D";
}

/** A full window that does not reach back to the last one may have skipped something. */
function overflowed(window: Version[], last: Version[]): boolean {
  const [newest] = last;
  return window.length === RECENT_COUNT && window.every(({ updatedAt }) => !newest || updatedAt > newest.updatedAt);
}

/**
 * Compares the workspace's latest changes with what `list` saw. The request names only the tickets that others have
 * in progress, so it stays small and also sees a ticket leave the project.
 */
export async function hasChanged(
  client: LinearClient,
  boardVariables: Record<string, unknown>,
  listed: Listed,
  followed: readonly Followed[],
): Promise<boolean> {
  if (followed.some(({ ticketId }) => !listed.followedIds.has(ticketId))) return true;
  const followedIds = new Set(followed.map(({ ticketId }) => ticketId));
  const others = listed.inProgressIds.filter((id) => !followedIds.has(id));
  // The claims of a ticket that was followed until now have not been read.
  if (others.some((id) => listed.followedIds.has(id))) return true;
  const last = listed.recent;
  const holds = listed.heldIds.size > 0;
  const now = await client.request(probe({ claims: others.length > 0, holds }), probeAnswer, {
    ...boardVariables,
    ...(others.length > 0 && { others }),
    following: followed.length > 0 || holds,
    i: since(last.recentIssues.nodes),
    c: since(commentVersions(last)),
  });
  const isNew = ({ id, updatedAt }: Version): boolean => listed.versions.get(id) !== updatedAt;
  const changed =
    now.board.nodes.some(isNew) ||
    now.claims?.nodes.some(isNew) ||
    now.recentIssues.nodes.some((issue) => listed.versions.has(issue.id) && isNew(issue)) ||
    (now.recentComments?.nodes ?? []).some(
      ({ id, issueId, createdAt }) =>
        !listed.commentIds.has(id) &&
        (listed.heldIds.has(issueId) ||
          followed.some((run) => run.ticketId === issueId && Date.parse(createdAt) >= run.since)),
    ) ||
    overflowed(now.recentIssues.nodes, last.recentIssues.nodes) ||
    overflowed(commentVersions(now), commentVersions(last));
  // A change stays in view until a list has taken it in.
  if (!changed)
    listed.recent = now.recentComments?.nodes.length ? now : { ...now, recentComments: last.recentComments };
  return changed;
}
