import * as z from "zod";

export interface Page<T> {
  /** Set when more follow. */
  next: string | undefined;
  /** An entry that the token may not read is null. */
  nodes: (T | null)[];
}

function page<T>(node: z.ZodType<T>): z.ZodType<Page<T>> {
  return z
    .object({
      pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
      nodes: z.array(node.nullable()),
    })
    .transform(({ pageInfo, nodes }) => ({
      next: (pageInfo.hasNextPage && pageInfo.endCursor) || undefined,
      nodes,
    }));
}

/** A list of GitHub's that may overflow: where it lives, what to ask of it and how to read it. */
export interface List<T> {
  parentType: string;
  field: string;
  filter?: string;
  fields: string;
  shape: z.ZodType<Page<T>>;
}

export function select(list: List<unknown>, paging: string): string {
  return `${list.field}(${paging} ${list.filter ?? ""}) { pageInfo { hasNextPage endCursor } nodes { ${list.fields} } }`;
}

const REMARK_FIELDS = "id url body isMinimized viewerDidAuthor authorAssociation author { __typename login }";
const remark = z.object({
  id: z.string(),
  url: z.string(),
  body: z.string(),
  state: z.string().optional(),
  viewerDidAuthor: z.boolean(),
  isMinimized: z.boolean(),
  authorAssociation: z.string(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
});
/** A review, or a comment in a thread or in the conversation. */
export type Remark = z.infer<typeof remark>;

export const REVIEWS: List<Remark> = {
  parentType: "PullRequest",
  field: "reviews",
  filter: "states: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED]",
  fields: `state ${REMARK_FIELDS}`,
  shape: page(remark),
};

export const COMMENTS: List<Remark> = {
  parentType: "PullRequestReviewThread",
  field: "comments",
  fields: `state ${REMARK_FIELDS}`,
  shape: page(remark),
};

export const CONVERSATION: List<Remark> = { ...COMMENTS, parentType: "PullRequest", fields: REMARK_FIELDS };

const thread = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  comments: COMMENTS.shape,
});
export type Thread = z.infer<typeof thread>;

export const THREADS: List<Thread> = {
  parentType: "PullRequest",
  field: "reviewThreads",
  fields: `id isResolved path line ${select(COMMENTS, "first: 20")}`,
  shape: page(thread),
};

const SUITE_FIELDS = "status conclusion app { slug } workflowRun { databaseId event workflow { name } }";
const suite = z.object({
  status: z.string(),
  conclusion: z.string().nullable(),
  app: z.object({ slug: z.string() }).nullable(),
  workflowRun: z
    .object({ databaseId: z.number(), event: z.string(), workflow: z.object({ name: z.string() }) })
    .nullable(),
});
export type Suite = z.infer<typeof suite>;

const checkRun = z.object({
  __typename: z.literal("CheckRun"),
  databaseId: z.number(),
  name: z.string(),
  conclusion: z.string().nullable(),
  detailsUrl: z.string().nullable(),
  title: z.string().nullable(),
  summary: z.string().nullable(),
  completedAt: z.string().nullable(),
  checkSuite: suite,
});
const statusContext = z.object({
  __typename: z.literal("StatusContext"),
  context: z.string(),
  state: z.string(),
  createdAt: z.string(),
  targetUrl: z.string().nullable(),
  description: z.string().nullable(),
});
export type Context = z.infer<typeof checkRun> | z.infer<typeof statusContext>;

export const CONTEXTS: List<Context> = {
  parentType: "StatusCheckRollup",
  field: "contexts",
  fields: `__typename
    ... on CheckRun {
      databaseId name conclusion detailsUrl title summary completedAt
      checkSuite { ${SUITE_FIELDS} }
    }
    ... on StatusContext { context state createdAt targetUrl description }`,
  shape: page(z.discriminatedUnion("__typename", [checkRun, statusContext])),
};

/** Each thread costs one more fetch. A query for 20 pull requests comes to about 6 of the 5,000 hourly points. */
export const FOLLOWED = `fragment Followed on PullRequest {
  id state isDraft headRefOid mergeable repository { isPrivate }
  ${select(CONVERSATION, "first: 50")}
  ${select(THREADS, "first: 25")}
  ${select(REVIEWS, "first: 50")}
  commits(last: 1) { nodes { commit {
    oid
    statusCheckRollup { id ${select(CONTEXTS, "first: 100")} }
    checkSuites(last: 100) { nodes { ${SUITE_FIELDS} } }
  } } }
}`;

const commit = z.object({
  oid: z.string(),
  statusCheckRollup: z.object({ id: z.string(), contexts: CONTEXTS.shape }).nullable(),
  checkSuites: z.object({ nodes: z.array(suite.nullable()) }).nullable(),
});
export const followed = z.object({
  id: z.string(),
  state: z.enum(["OPEN", "MERGED", "CLOSED"]),
  headRefOid: z.string(),
  isDraft: z.boolean(),
  mergeable: z.string(),
  repository: z.object({ isPrivate: z.boolean() }),
  comments: CONVERSATION.shape,
  reviewThreads: THREADS.shape,
  reviews: REVIEWS.shape,
  commits: z.object({ nodes: z.array(z.object({ commit }).nullable()) }),
});
export type Followed = z.infer<typeof followed>;
