import type { LinearConfig } from "../../../model/config.ts";
import type { Ticket } from "../../../model/ticket.ts";
import type { Board, Followed } from "../../../model/tracker.ts";
import type { LinearClient } from "./client.ts";
import { toMessages } from "./messages.ts";
import type { Listed } from "./probe.ts";
import { configuredProject, type ProjectAnswer } from "./project.ts";
import { BOARD, BOARD_PAGE, FOLLOWED_PAGE, MESSAGES_PAGE, UNSTARTED_PAGE } from "./queries.ts";
import type { CommentNode, IssueNode, Page, Recent } from "./shapes.ts";
import { findState, missingStatus, type Team } from "./statuses.ts";
import { blockersOf, completeLists, toTicket } from "./tickets.ts";

interface BoardAnswer extends Recent, ProjectAnswer {
  board: Page<IssueNode>;
  followed?: Page<IssueNode>;
  messages?: Page<CommentNode>;
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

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
  followed: readonly Followed[],
): Promise<{ board: Board; listed: Listed; teamsByTicket: Map<string, Team> }> {
  const filter = boardVariables(config);
  // A run left by another tracker has an id that Linear would refuse, and the whole query with it.
  const ids = followed.map(({ ticketId }) => ticketId).filter((id) => UUID.test(id));
  const oldest = followed.reduce((least, { since }) => Math.min(least, since), Date.now());
  const runs = { ids, since: new Date(oldest).toISOString() };
  const answer = await client.request<BoardAnswer>(BOARD, { ...filter, ...runs, following: ids.length > 0 });

  const { teams } = await configuredProject(client, config, answer);
  const withoutTodo = teams.filter((team) => !findState(team, config.statuses.todo));
  if (withoutTodo.length === teams.length) throw missingStatus(teams, "todo", config.statuses);

  const [labelled, ofRuns, comments, stranded] = await Promise.all([
    client.all(BOARD_PAGE, filter, answer.board),
    answer.followed ? client.all(FOLLOWED_PAGE, { ids }, answer.followed) : [],
    answer.messages ? client.all(MESSAGES_PAGE, runs, answer.messages) : [],
    // Such a team's tickets match no status by name. They are fetched to be shown as held, not passed over.
    withoutTodo.length > 0
      ? client.all<IssueNode>(UNSTARTED_PAGE, { ...filter, teams: withoutTodo.map(({ id }) => id) })
      : [],
  ]);
  const issues = [...new Map([...stranded, ...labelled, ...ofRuns].map((issue) => [issue.id, issue])).values()];
  await completeLists(client, issues);

  const followedIds = new Set(followed.map(({ ticketId }) => ticketId));
  const strandedIds = new Set(stranded.map(({ id }) => id).filter((id) => !followedIds.has(id)));
  const teamsByTicket = new Map<string, Team>();
  const tickets = issues.map((issue): Ticket => {
    const team = teams.find(({ id }) => id === issue.team.id);
    if (team) teamsByTicket.set(issue.id, team);
    return { ...toTicket(issue, team, config), ...(strandedIds.has(issue.id) && { status: "todo" }) };
  });
  const listed = {
    versions: new Map([...issues.flatMap(blockersOf), ...issues].map(({ id, updatedAt }) => [id, updatedAt])),
    commentIds: new Set(comments.map(({ id }) => id)),
    followedIds,
    recent: { recentIssues: answer.recentIssues, recentComments: answer.recentComments },
  };
  return { board: { tickets, messages: toMessages(comments, followed) }, listed, teamsByTicket };
}
