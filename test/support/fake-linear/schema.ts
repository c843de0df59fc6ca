import { buildSchema } from "graphql";

const PAGING = "first: Int, after: String, orderBy: PaginationOrderBy, includeArchived: Boolean, filter: Filter";
const list = (name: string, type: string) => `${name}(${PAGING}): ${type}Connection!`;
const connections = [
  "Issue",
  "IssueLabel",
  "IssueRelation",
  "Comment",
  "Attachment",
  "IssueHistory",
  "Document",
  "Project",
  "Team",
  "WorkflowState",
].map((type) => `type ${type}Connection { nodes: [${type}!]! pageInfo: PageInfo! }`);

/** The part of Linear's API that crew uses. Filters are untyped here; scripts/check-queries.ts checks their shape. */
export const schema = buildSchema(`
  scalar Filter
  scalar NullableUserFilter
  scalar DateTimeOrDuration
  enum PaginationOrderBy { createdAt updatedAt }
  type PageInfo { hasNextPage: Boolean! endCursor: String }
  ${connections.join("\n")}
  type Organization { name: String! }
  type User { id: ID! name: String! email: String! guest: Boolean! app: Boolean! isMe: Boolean! active: Boolean! url: String! organization: Organization! }
  type ActorBot { type: String! name: String userDisplayName: String }
  type IssueHistory {
    updatedAt: String! toTitle: String updatedDescription: Boolean
    actor: User botActor: ActorBot descriptionUpdatedBy: [User!]
  }
  type Attachment { title: String! url: String! creator: User externalUserCreator: ExternalUser }
  type Document { slugId: String! title: String! content: String url: String! issue: Issue creator: User updatedBy: User }
  type ExternalUser { id: ID! }
  type WorkflowState { id: ID! name: String! type: String! }
  type Team { id: ID! key: String! ${list("states", "WorkflowState")} }
  type Project { id: ID! name: String! slugId: String! url: String! ${list("teams", "Team")} }
  type IssueLabel { id: ID! name: String! isGroup: Boolean! parent: IssueLabel team: Team }
  type IssueRelation { type: String! issue: Issue! }
  type Issue {
    id: ID! identifier: String! title: String! description: String url: String! priority: Float!
    createdAt: String! updatedAt: String! archivedAt: String trashed: Boolean
    team: Team! state: WorkflowState! project: Project assignee: User parent: Issue
    ${list("history", "IssueHistory")}
    creator: User botActor: ActorBot externalUserCreator: ExternalUser ${list("comments", "Comment")} ${list("attachments", "Attachment")}
    ${list("children", "Issue")} ${list("labels", "IssueLabel")} ${list("inverseRelations", "IssueRelation")}
  }
  type Comment {
    id: ID! body: String! createdAt: String! updatedAt: String! issueId: String parentId: String
    issue: Issue user: User botActor: ActorBot externalUser: ExternalUser
  }
  type Query {
    viewer: User! issue(id: String!): Issue! project(id: String!): Project! team(id: String!): Team!
    ${list("issues", "Issue")} ${list("comments", "Comment")} ${list("projects", "Project")}
    ${list("issueLabels", "IssueLabel")} ${list("documents", "Document")}
  }
  type Payload { success: Boolean! }
  input IssueUpdateInput { stateId: String }
  input IssueCreateInput {
    id: String teamId: String! projectId: String stateId: String title: String description: String
    labelIds: [String!] assigneeId: String
  }
  input CommentCreateInput { id: String issueId: String body: String }
  input CommentUpdateInput { body: String }
  input AttachmentCreateInput { issueId: String! url: String! title: String! }
  input IssueLabelCreateInput { id: String name: String! teamId: String }
  type Mutation {
    issueUpdate(id: String!, input: IssueUpdateInput!): Payload!
    issueCreate(input: IssueCreateInput!): Payload!
    commentCreate(input: CommentCreateInput!): Payload!
    commentUpdate(id: String!, input: CommentUpdateInput!): Payload!
    commentDelete(id: String!): Payload!
    attachmentCreate(input: AttachmentCreateInput!): Payload!
    issueLabelCreate(input: IssueLabelCreateInput!): Payload!
  }
`);
