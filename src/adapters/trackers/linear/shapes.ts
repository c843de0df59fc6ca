// What the selections in queries.ts return. Every reply is checked against one of these.
import * as z from "zod";

export interface Page<Node> {
  nodes: Node[];
  pageInfo: z.output<typeof pageInfo>;
}

const text = z.string();
export const time = z.iso.datetime({ offset: true });
const reference = z.object({ id: text });
const named = z.object({ name: text });
const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: text.nullish() });

export function listOf<Node>(node: z.ZodType<Node>): z.ZodType<{ nodes: Node[] }> {
  return z.object({ nodes: z.array(node) });
}

export function pageOf<Node>(node: z.ZodType<Node>): z.ZodType<Page<Node>> {
  return z.object({ nodes: z.array(node), pageInfo });
}

const status = z.object({ name: text, type: text });
export const stateNode = z.object({ id: text, ...status.shape });
export const teamNode = z.object({ id: text, key: text, states: pageOf(stateNode) });
export const projectNode = z.object({ id: text, name: text, teams: pageOf(teamNode) });
export const projectAnswer = z.object({ projects: listOf(projectNode) });
export const labelNode = z.object({ name: text, parent: named.nullable() });
export const version = z.object({ id: text, updatedAt: time });

const written = { ...version.shape, identifier: text, title: text, description: text.nullable() };
const trashed = z.boolean().nullable();

export const relationNode = z.object({
  type: text,
  issue: z.object({ ...version.shape, identifier: text, trashed, state: status }),
});
export const issueLists = z.object({ id: text, labels: pageOf(labelNode), inverseRelations: pageOf(relationNode) });
export const ancestorNode = z.object({ ...written, labels: listOf(labelNode), parent: reference.nullable() });

export const issueNode = z.object({
  ...written,
  ...issueLists.shape,
  url: text,
  priority: z.number(),
  createdAt: time,
  archivedAt: time.nullable(),
  trashed,
  team: reference,
  state: status,
  project: z.object({ slugId: text }).nullable(),
  assignee: z.object({ isMe: z.boolean() }).nullable(),
  parent: ancestorNode.nullable(),
  children: listOf(reference),
});

export const noteNode = z.object({ id: text, issueId: text.nullable(), body: text });
export const claimNode = z.object({ ...noteNode.shape, createdAt: time, updatedAt: time });
export const userNode = z.object({ name: text, guest: z.boolean(), app: z.boolean() });
export const authorNode = z.object({
  user: userNode.nullable(),
  botActor: z.object({ name: text.nullable(), userDisplayName: text.nullable() }).nullish(),
  externalUser: reference.nullish(),
});
export const commentNode = z.object({
  ...noteNode.shape,
  ...authorNode.shape,
  createdAt: time,
  parentId: text.nullable(),
});

/** The most recently changed issues and written comments in the workspace, newest first. */
export const recent = z.object({
  recentIssues: listOf(version),
  recentComments: listOf(z.object({ id: text, issueId: text.nullable(), createdAt: time })).optional(),
});

export type StateNode = z.output<typeof stateNode>;
export type LabelNode = z.output<typeof labelNode>;
export type Version = z.output<typeof version>;
export type IssueNode = z.output<typeof issueNode>;
export type Author = z.output<typeof authorNode>;
export type CommentNode = z.output<typeof commentNode>;
export type Recent = z.output<typeof recent>;
