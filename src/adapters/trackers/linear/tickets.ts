import type { LinearConfig } from "../../../domain/config.ts";
import { explain } from "../../../domain/errors.ts";
import { AGENT_LABEL_PREFIX, type Ticket } from "../../../domain/ticket.ts";
import { ancestorsOf, completeAncestors } from "./ancestors.ts";
import type { LinearClient } from "./client.ts";
import { LABELS_PAGE, LONG_LISTS, LONG_LISTS_COUNT, RELATIONS_PAGE } from "./queries.ts";
import type { IssueLists, IssueNode, LabelNode, RelationNode } from "./shapes.ts";
import { statusOf, type Team, teamProblem } from "./statuses.ts";

export function labelName({ name, parent }: LabelNode): string {
  const own = name.toLowerCase();
  if (/^repo(s|sitory|sitories)?:?$/i.test(parent?.name ?? "") && !own.startsWith("repo:")) return `repo:${own}`;
  const grouped = parent?.name.toLowerCase() === "agent" && !own.startsWith(AGENT_LABEL_PREFIX);
  return grouped ? `${AGENT_LABEL_PREFIX}${own}` : own;
}

/** Reads to their end the labels, relations and ancestors that the first answer cut short. */
export async function completeLists(client: LinearClient, issues: IssueNode[]): Promise<void> {
  const cut = issues.filter((each) => each.labels.pageInfo.hasNextPage || each.inverseRelations.pageInfo.hasNextPage);
  for (let start = 0; start < cut.length; start += LONG_LISTS_COUNT) {
    const group = cut.slice(start, start + LONG_LISTS_COUNT);
    const longer = await client.request<{ issues: { nodes: IssueLists[] } }>(LONG_LISTS, {
      ids: group.map(({ id }) => id),
    });
    await Promise.all(
      group.map(async (issue) => {
        const { id, labels, inverseRelations } = longer.issues.nodes.find((each) => each.id === issue.id) ?? issue;
        issue.labels.nodes = await client.all(LABELS_PAGE, { id }, labels);
        issue.inverseRelations.nodes = await client.all(RELATIONS_PAGE, { id }, inverseRelations);
      }),
    );
  }
  await completeAncestors(client, issues);
}

export function blockersOf(issue: IssueNode): RelationNode["issue"][] {
  return issue.inverseRelations.nodes.flatMap(({ type, issue: other }) =>
    type === "blocks" && !other.trashed ? other : [],
  );
}

export function toTicket(issue: IssueNode, team: Team | undefined, config: LinearConfig): Ticket {
  const problem = team && teamProblem(team, config.statuses);
  const mine = config.assignee === "anyone" || issue.assignee?.isMe === true;
  return {
    id: issue.id,
    identifier: issue.identifier,
    title: issue.title,
    description: issue.description ?? "",
    url: issue.url,
    status: statusOf(issue.state, config.statuses),
    statusName: issue.state.name,
    labels: issue.labels.nodes.map(labelName),
    priority: issue.priority,
    createdAt: Date.parse(issue.createdAt),
    hasChildren: issue.children.nodes.length > 0,
    ancestors: ancestorsOf(issue).map(({ identifier, title, description, labels }) => ({
      identifier,
      title,
      description: description ?? "",
      labels: labels.nodes.map(labelName),
    })),
    blockers: blockersOf(issue).map(({ identifier, state }) => ({
      identifier,
      statusName: state.name,
      terminal: statusOf(state, config.statuses) === "terminal",
    })),
    onBoard: mine && !issue.archivedAt && !issue.trashed && issue.project?.slugId === config.slugId,
    ...(problem && { problem: explain(problem) }),
  };
}
