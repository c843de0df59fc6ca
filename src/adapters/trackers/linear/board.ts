import * as z from "zod";
import { agentLabels, type Ticket } from "../../../domain/ticket.ts";
import type { Board, Followed, Reach } from "../../../domain/tracker.ts";
import { readClaimMarker } from "../common/claim.ts";
import type { Trust } from "./authors.ts";
import type { LinearClient } from "./client.ts";
import { HOLD_MARKER, RELEASED_MARKER } from "./holds.ts";
import { toMessages, toReplies } from "./messages.ts";
import type { LinearConfig } from "./options.ts";
import type { Listed } from "./probe.ts";
import { configuredProject } from "./project.ts";
import {
  BOARD,
  BOARD_PAGE,
  FOLLOWED_PAGE,
  MESSAGES_PAGE,
  OTHERS_CLAIMS_PAGE,
  REPLIES_PAGE,
  UNSTARTED_PAGE,
} from "./queries.ts";
import { claimNode, commentNode, issueNode, pageOf, projectAnswer, recent } from "./shapes.ts";
import { findState, missingStatus, type Team } from "./statuses.ts";
import { blockersOf, toTicket, wholeIssues } from "./tickets.ts";

const boardAnswer = z.object({
  ...recent.shape,
  ...projectAnswer.shape,
  board: pageOf(issueNode).optional(),
  followed: pageOf(issueNode).optional(),
  messages: pageOf(commentNode).optional(),
  replies: pageOf(commentNode).optional(),
  claims: pageOf(claimNode).optional(),
});

/** A list that was asked for and is missing must not pass for an empty one. */
const wholeAnswer = boardAnswer.required({ board: true, claims: true });

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** A run left by another tracker has an id that Linear would refuse, and the whole query with it. */
export function isLinearId(id: string): boolean {
  return UUID.test(id);
}

/** By ticket id, whether its latest claim says that the run holds no slot. */
function idleByTicket(claims: z.output<typeof claimNode>[]): Map<unknown, boolean> {
  return new Map(
    claims
      .toSorted((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt))
      .flatMap(({ issueId, body }) => {
        const marker = readClaimMarker(body);
        return marker ? [[issueId, marker.idle] as const] : [];
      }),
  );
}

export function boardVariables({ slugId, assignee, statuses }: LinearConfig): Record<string, unknown> {
  return {
    slug: slugId,
    assignee: assignee === "me" ? { isMe: { eq: true } } : undefined,
    todo: statuses.todo,
    inProgress: statuses.inProgress,
  };
}

/** One request, unless a list is longer than its first page or a team lacks the todo status. */
export async function readBoard(
  client: LinearClient,
  config: LinearConfig,
  trust: Trust,
  followed: readonly Followed[],
  reach: Reach = "board",
): Promise<{ board: Board; listed: Listed; teamsByTicket: Map<string, Team> }> {
  const filter = { ...boardVariables(config), ...(reach === "in-progress" && { todo: config.statuses.inProgress }) };
  const ids = followed.map(({ ticketId }) => ticketId).filter(isLinearId);
  const oldest = followed.reduce((least, { since }) => Math.min(least, since), Date.now());
  const runs = { ids, since: new Date(oldest).toISOString() };
  const shape: z.ZodType<z.output<typeof boardAnswer>> = reach === "followed" ? boardAnswer : wholeAnswer;
  const answer = await client.request(BOARD, shape, {
    ...filter,
    ...runs,
    following: ids.length > 0,
    alone: reach === "followed",
    whole: reach === "board",
  });

  const { teams } = await configuredProject(client, config, answer);
  const withoutTodo = teams.filter((team) => !findState(team, config.statuses.todo));
  if (withoutTodo.length === teams.length) throw missingStatus(teams, "todo", config.statuses);

  const [labelled, ofRuns, comments, remarks, claims, stranded] = await Promise.all([
    answer.board ? client.all(BOARD_PAGE, issueNode, filter, answer.board) : [],
    answer.followed ? client.all(FOLLOWED_PAGE, issueNode, { ids }, answer.followed) : [],
    answer.messages ? client.all(MESSAGES_PAGE, commentNode, runs, answer.messages) : [],
    answer.replies ? client.all(REPLIES_PAGE, commentNode, filter, answer.replies) : [],
    answer.claims ? client.all(OTHERS_CLAIMS_PAGE, claimNode, { ...filter, ids }, answer.claims) : [],
    // Such a team's tickets match no status by name. They are fetched to be shown as held, not passed over.
    withoutTodo.length > 0 && reach === "board"
      ? client.all(UNSTARTED_PAGE, issueNode, { ...filter, teams: withoutTodo.map(({ id }) => id) })
      : [],
  ]);
  const byId = new Map([...stranded, ...labelled, ...ofRuns].map((issue) => [issue.id, issue]));
  const issues = await wholeIssues(client, [...byId.values()]);

  const followedIds = new Set(followed.map(({ ticketId }) => ticketId));
  const strandedIds = new Set(stranded.map(({ id }) => id).filter((id) => !followedIds.has(id)));
  const teamsByTicket = new Map<string, Team>();
  const idle = idleByTicket(claims);
  const replies = toReplies(remarks, trust);
  const holds = remarks.filter(({ body }) => HOLD_MARKER.test(body) && !body.includes(RELEASED_MARKER));
  const tickets = issues.map((issue): Ticket => {
    const team = teams.find(({ id }) => id === issue.team.id);
    if (team) teamsByTicket.set(issue.id, team);
    return {
      ...toTicket(issue, team, config),
      replies: replies.get(issue.id),
      ...(strandedIds.has(issue.id) && { status: "todo" }),
      ...(idle.get(issue.id) && { idle: true }),
    };
  });
  const read = [...issues.flatMap(blockersOf), ...issues.flatMap(({ ancestors }) => ancestors), ...issues, ...claims];
  const listed = {
    versions: new Map(read.map(({ id, updatedAt }) => [id, updatedAt])),
    commentIds: new Set([...comments, ...remarks, ...(answer.recentComments?.nodes ?? [])].map(({ id }) => id)),
    heldIds: new Set(holds.map(({ issueId }) => issueId)),
    followedIds,
    inProgressIds: tickets
      .filter((each) => each.status === "inProgress" && each.onBoard && agentLabels(each).length > 0)
      .map(({ id }) => id),
    recent: { recentIssues: answer.recentIssues, recentComments: answer.recentComments },
  };
  return { board: { tickets, messages: toMessages(comments, followed, trust) }, listed, teamsByTicket };
}
