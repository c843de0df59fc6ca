import type { Comment, Issue, IssueLabel, Project, Team, User, WorkflowState } from "@linear/sdk";

// What the selections in queries.ts return.

export interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
}

export type StateNode = Pick<WorkflowState, "id" | "name" | "type">;
export type TeamNode = Pick<Team, "id" | "key"> & { states: Page<StateNode> };
export type ProjectNode = Pick<Project, "id" | "name"> & { teams: Page<TeamNode> };
export type LabelNode = Pick<IssueLabel, "name"> & { parent: Pick<IssueLabel, "name"> | null };

export interface Version {
  id: string;
  updatedAt: string;
}

export interface RelationNode {
  type: string;
  issue: Version & Pick<Issue, "identifier" | "trashed"> & { state: Omit<StateNode, "id"> };
}

export interface IssueLists {
  id: string;
  labels: Page<LabelNode>;
  inverseRelations: Page<RelationNode>;
}

export interface AncestorNode extends Version, Pick<Issue, "identifier" | "title" | "description"> {
  labels: { nodes: LabelNode[] };
  parent: AncestorNode | { id: string } | null;
}

export interface IssueNode
  extends Version,
    IssueLists,
    Pick<Issue, "identifier" | "title" | "description" | "url" | "priority" | "trashed"> {
  createdAt: string;
  archivedAt: string | null;
  team: Pick<Team, "id">;
  state: Omit<StateNode, "id">;
  project: Pick<Project, "slugId"> | null;
  assignee: Pick<User, "isMe"> | null;
  parent: AncestorNode | null;
  children: { nodes: unknown[] };
}

export interface CommentNode extends Pick<Comment, "id" | "body" | "issueId" | "parentId"> {
  createdAt: string;
  user: Pick<User, "name" | "guest" | "app"> | null;
  botActor: object | null;
  externalUser: object | null;
}

export interface ClaimNode extends Version, Pick<CommentNode, "body" | "issueId" | "createdAt"> {}

/** The most recently changed issues and written comments in the workspace, newest first. */
export interface Recent {
  recentIssues: { nodes: Version[] };
  recentComments?: { nodes: { id: string; issueId: string | null; createdAt: string }[] };
}
