import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSchema, type GraphQLSchema, graphql } from "graphql";
import { PROJECT_ROOT } from "../machine.ts";
import { type FakePullRequest, type FakeThread, type Served, type State, VIEWER } from "./state.ts";

const SCHEMA_PATH = join(PROJECT_ROOT, "node_modules/@octokit/graphql-schema/schema.graphql");
let schema: GraphQLSchema | undefined;

interface Paging {
  first?: number;
  last?: number;
  after?: string;
}

interface CreateInput {
  repositoryId: string;
  headRefName: string;
  headRepositoryId?: string;
  maintainerCanModify: boolean;
  baseRefName: string;
  title: string;
  body?: string;
  draft?: boolean;
}

function refuse(type: string, message: string): never {
  throw Object.assign(new Error(message), { type });
}

function connection<T>(items: T[], { first, last, after }: Paging) {
  const size = first ?? last ?? 0;
  if (size < 1 || size > 100) refuse("EXCESSIVE_PAGINATION", "A connection needs `first` or `last`, from 1 to 100.");
  const start = last === undefined ? Number(after ?? 0) : Math.max(0, items.length - last);
  const nodes = items.slice(start, start + size);
  const end = start + nodes.length;
  return { nodes, pageInfo: { hasNextPage: end < items.length, endCursor: nodes.length > 0 ? String(end) : null } };
}

function checkText(title: string, body: string) {
  if (title.trim() === "" || [...title].length > 256) refuse("UNPROCESSABLE", "Title is blank or too long");
  if ([...body].length > 65_536) refuse("UNPROCESSABLE", "Body is too long (maximum is 65536 characters)");
}

const forbidden = () =>
  Object.assign(new Error("Resource not accessible by personal access token"), { type: "FORBIDDEN" });

function suiteNode(databaseId: number, name: string, conclusion: string | null) {
  const workflowRun = { databaseId, event: "pull_request", workflow: { name } };
  return { status: conclusion ? "COMPLETED" : "IN_PROGRESS", conclusion, app: { slug: "github-actions" }, workflowRun };
}

function suiteOf(state: State, check: State["checks"][number]) {
  const { id, workflow, running, failed } = state.workflowRun(check);
  return suiteNode(id, workflow, running ? null : failed.length > 0 ? "FAILURE" : "SUCCESS");
}

function contextNode(state: State, check: State["checks"][number]) {
  const { id, name, conclusion, summary } = check;
  const url = `https://ci.example.com/${id}`;
  if (check.status) {
    const fields = { context: name, state: conclusion ?? "PENDING", targetUrl: url, description: summary };
    return { __typename: "StatusContext", createdAt: new Date(id * 1000).toISOString(), ...fields };
  }
  const checkSuite = suiteOf(state, check);
  const completedAt = conclusion && new Date(check.at).toISOString();
  return {
    __typename: "CheckRun",
    databaseId: id,
    name,
    conclusion,
    summary,
    completedAt,
    detailsUrl: url,
    checkSuite,
  };
}

function threadNode(thread: FakeThread) {
  const comments = (paging: Paging) => connection(thread.comments, paging);
  return { ...thread, __typename: "PullRequestReviewThread", comments };
}

function createRoot(state: State) {
  function rollupNode(oid: string, hides?: Served["hides"]) {
    const checks = state.checks.filter(({ commit }) => commit === oid);
    const contexts = checks.map((check) => (hides && !check.status ? forbidden() : contextNode(state, check)));
    if (contexts.length === 0) return null;
    return { __typename: "StatusCheckRollup", id: oid, contexts: (paging: Paging) => connection(contexts, paging) };
  }

  function commitNode(oid: string, { hides }: Served, bare: FakePullRequest["suites"] = []) {
    const jobs = state.checks.filter(({ commit, status }) => commit === oid && !status);
    const suites = [
      ...new Map(jobs.map((job) => [job.workflow, suiteOf(state, job)])).values(),
      ...bare.map(({ workflow, conclusion }, at) => suiteNode(at, workflow, conclusion)),
    ];
    return {
      __typename: "Commit",
      oid,
      statusCheckRollup: hides === "rollup" ? forbidden() : rollupNode(oid, hides),
      checkSuites: (paging: Paging) => connection<unknown>(hides ? suites.map(forbidden) : suites, paging),
    };
  }

  function pullRequestNode(pr: FakePullRequest) {
    let head: Promise<string> | undefined;
    const headRefOid = () => (head ??= state.headOf(pr));
    return {
      ...pr,
      __typename: "PullRequest",
      isCrossRepository: pr.fork !== false,
      headRepository: { id: pr.fork === true ? "stranger/fork" : (pr.fork || pr.repository).name },
      headRefOid,
      repository: { isPrivate: pr.repository.isPrivate ?? false },
      comments: (paging: Paging) => connection(pr.comments, paging),
      async mergeable() {
        if (pr.state !== "OPEN" || pr.mergeable) return "UNKNOWN";
        return (await state.mergedTree(pr)) ? "MERGEABLE" : "CONFLICTING";
      },
      reviewThreads: (paging: Paging) => connection(pr.threads.map(threadNode), paging),
      reviews({ states, ...paging }: Paging & { states?: string[] }) {
        const reviews = pr.reviews.filter((review) => states?.includes(review.state) ?? true);
        return connection(reviews, paging);
      },
      async commits(paging: Paging) {
        const oid = pr.lastListedCommit ?? (await headRefOid());
        return connection([{ commit: commitNode(oid, pr.repository, pr.suites) }], paging);
      },
    };
  }

  function repositoryNode(repository: Served) {
    const own = state.pullRequests.filter((pr) => pr.repository === repository);
    return {
      id: repository.name,
      owner: { __typename: "User", login: repository.name.split("/")[0] },
      viewerPermission: repository.permission,
      isArchived: repository.archived,
      defaultBranchRef: async () => ({ target: commitNode((await state.tip(repository, "main")) ?? "", repository) }),
      pullRequest: ({ number }: { number: number }) =>
        pullRequestNode(
          own.find((pr) => pr.number === number) ??
            refuse("NOT_FOUND", `Could not resolve to a PullRequest with the number of ${number}.`),
        ),
      pullRequests({ headRefName, states, ...paging }: Paging & { headRefName?: string; states?: string[] }) {
        const onBranch = own.filter((pr) => pr.headRefName === (headRefName ?? pr.headRefName));
        return connection(onBranch.filter((pr) => states?.includes(pr.state) ?? true).map(pullRequestNode), paging);
      },
    };
  }

  const served = (name: string) =>
    state.served(name) ?? refuse("NOT_FOUND", `Could not resolve to a Repository with the name '${name}'.`);

  const pullRequest = (id: string) =>
    state.pullRequests.find((pr) => pr.id === id) ?? refuse("NOT_FOUND", "No such node");

  return {
    viewer: { login: VIEWER },
    addComment({ input }: { input: { subjectId: string; body: string } }) {
      state.addComment(pullRequest(input.subjectId), { body: input.body, author: VIEWER });
      return {};
    },
    addPullRequestReviewThreadReply({ input }: { input: { pullRequestReviewThreadId: string; body: string } }) {
      const isWanted = ({ id }: FakeThread) => id === input.pullRequestReviewThreadId;
      const pr =
        state.pullRequests.find(({ threads }) => threads.some(isWanted)) ?? refuse("NOT_FOUND", "No such node");
      // A reply by itself comes inside a review with no text.
      state.addReview(pr, { body: "", author: VIEWER, state: "COMMENTED" });
      state.addReply(pr.threads.filter(isWanted)[0], { body: input.body, author: VIEWER });
      return {};
    },
    markPullRequestReadyForReview({ input }: { input: { pullRequestId: string } }) {
      pullRequest(input.pullRequestId).isDraft = false;
      return {};
    },
    repository: ({ owner, name }: { owner: string; name: string }) => repositoryNode(served(`${owner}/${name}`)),
    node: ({ id }: { id: string }) =>
      [
        ...state.pullRequests.map(pullRequestNode),
        ...state.pullRequests.flatMap((pr) => pr.threads.map(threadNode)),
        rollupNode(id),
      ].find((node) => node?.id === id),
    async createPullRequest({ input }: { input: CreateInput }) {
      const { baseRefName: base } = input;
      const repository = served(input.repositoryId);
      const [head, owner] = input.headRefName.split(":").reverse();
      const source = owner === undefined ? repository : served(input.headRepositoryId ?? "");
      const fork = source !== repository && source;
      if (fork && (fork.parent !== repository || !fork.name.startsWith(`${owner}/`))) {
        refuse("UNPROCESSABLE", "Head sha can't be blank, Head ref must be a branch");
      }
      if (fork !== false && fork.ofOrganisation && input.maintainerCanModify) {
        refuse("UNPROCESSABLE", "Fork collab Fork collab can't be granted by someone without permission");
      }
      checkText(input.title, input.body ?? "");
      if (["READ", "TRIAGE"].includes(source.permission)) refuse("UNPROCESSABLE", "must be a collaborator");
      if (input.draft && !repository.drafts) {
        refuse("UNPROCESSABLE", "Draft pull requests are not supported in this repository.");
      }
      const commit = await state.bring(repository, source, head);
      const ahead = await state.git(repository, "rev-list", "-1", `refs/heads/${base}..${commit}`);
      if (ahead.stdout === "") refuse("UNPROCESSABLE", `No commits between ${base} and ${head}`);
      const open = state.pullRequests.filter(
        (pr) => pr.repository === repository && pr.state === "OPEN" && pr.fork === fork,
      );
      if (open.some((pr) => pr.headRefName === head && pr.baseRefName === base)) {
        refuse("UNPROCESSABLE", `A pull request already exists for ${source.name.split("/")[0]}:${head}.`);
      }
      const pr = await state.openPullRequest(repository, { ...input, headRefName: head, fork, isDraft: input.draft });
      return { pullRequest: pullRequestNode(pr) };
    },
    updatePullRequest({ input }: { input: { pullRequestId: string; title?: string; body?: string } }) {
      const pr = pullRequest(input.pullRequestId);
      const { title = pr.title, body = pr.body } = input;
      checkText(title, body);
      return { pullRequest: pullRequestNode(Object.assign(pr, { title, body })) };
    },
  };
}

export async function execute(state: State, source: string, variableValues: Record<string, unknown>) {
  schema ??= buildSchema(readFileSync(SCHEMA_PATH, "utf8"), { assumeValid: true });
  const { data, errors } = await graphql({ schema, source, variableValues, rootValue: createRoot(state) });
  return {
    data,
    errors: errors?.map(({ message, path, originalError }) => ({
      type: (originalError as { type?: string } | undefined)?.type,
      message,
      path,
    })),
  };
}
