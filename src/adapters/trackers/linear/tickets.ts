import * as z from "zod";
import { explain } from "../../../domain/errors.ts";
import { AGENT_LABEL_PREFIX, MAX_ANCESTORS, type Ticket } from "../../../domain/ticket.ts";
import type { LinearClient } from "./client.ts";
import type { LinearConfig } from "./options.ts";
import { ANCESTORS_PAGE, LABELS_PAGE, LONG_LISTS, LONG_LISTS_COUNT, RELATIONS_PAGE } from "./queries.ts";
import { ancestorNode, type IssueNode, issueLists, type LabelNode, labelNode, listOf, relationNode } from "./shapes.ts";
import { statusOf, type Team, teamProblem } from "./statuses.ts";

/** With all of its labels and relations, and its ancestors, the nearest first. */
export type WholeIssue = IssueNode & { ancestors: z.output<typeof ancestorNode>[] };

export function labelName({ name, parent }: LabelNode): string {
  const own = name.toLowerCase();
  if (/^repo(s|sitory|sitories)?:?$/i.test(parent?.name ?? "") && !own.startsWith("repo:")) return `repo:${own}`;
  const grouped = parent?.name.toLowerCase() === "agent" && !own.startsWith(AGENT_LABEL_PREFIX);
  return grouped ? `${AGENT_LABEL_PREFIX}${own}` : own;
}

/** A parent comes with its issue. Those above it take a request for each level. */
async function withAncestors(client: LinearClient, nodes: IssueNode[]): Promise<WholeIssue[]> {
  const issues = nodes.map((node) => ({ ...node, ancestors: node.parent ? [node.parent] : [] }));
  for (let depth = 1; depth < MAX_ANCESTORS; depth += 1) {
    const ids = [...new Set(issues.flatMap(({ ancestors }) => ancestors[depth - 1]?.parent?.id ?? []))];
    if (ids.length === 0) break;
    const byId = new Map((await client.all(ANCESTORS_PAGE, ancestorNode, { ids })).map((node) => [node.id, node]));
    for (const { ancestors } of issues) {
      const above = byId.get(ancestors[depth - 1]?.parent?.id ?? "");
      if (above) ancestors.push(above);
    }
  }
  return issues;
}

/** Reads to their end the labels, relations and ancestors that the first answer cut short. */
export async function wholeIssues(client: LinearClient, issues: IssueNode[]): Promise<WholeIssue[]> {
  const cut = issues.filter((each) => each.labels.pageInfo.hasNextPage || each.inverseRelations.pageInfo.hasNextPage);
  for (let start = 0; start < cut.length; start += LONG_LISTS_COUNT) {
    const group = cut.slice(start, start + LONG_LISTS_COUNT);
    const ids = group.map(({ id }) => id);
    const longer = await client.request(LONG_LISTS, z.object({ issues: listOf(issueLists) }), { ids });
    await Promise.all(
      group.map(async (issue) => {
        const { id, labels, inverseRelations } = longer.issues.nodes.find((each) => each.id === issue.id) ?? issue;
        issue.labels.nodes = await client.all(LABELS_PAGE, labelNode, { id }, labels);
        issue.inverseRelations.nodes = await client.all(RELATIONS_PAGE, relationNode, { id }, inverseRelations);
      }),
    );
  }
  return withAncestors(client, issues);
}

export function blockersOf(issue: IssueNode): z.output<typeof relationNode>["issue"][] {
  return issue.inverseRelations.nodes.flatMap(({ type, issue: other }) =>
    type === "blocks" && !other.trashed ? other : [],
  );
}

export function toTicket(issue: WholeIssue, team: Team | undefined, config: LinearConfig): Ticket {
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
    ancestors: issue.ancestors.map(({ id, identifier, title, description, labels }) => ({
      id,
      identifier,
      title,
      description: description ?? "",
      labels: labels.nodes.map(labelName),
    })),
    blockers: blockersOf(issue).map(({ id, identifier, state }) => ({
      id,
      identifier,
      statusName: state.name,
      terminal: statusOf(state, config.statuses) === "terminal",
    })),
    onBoard: mine && !issue.archivedAt && !issue.trashed && issue.project?.slugId === config.slugId,
    ...(problem && { problem: explain(problem) }),
  };
}
