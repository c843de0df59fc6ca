import type { Machine } from "../machine.ts";

export interface Served {
  name: string;
  remote: string;
  permission: "ADMIN" | "MAINTAIN" | "WRITE" | "TRIAGE" | "READ";
  drafts: boolean;
  archived: boolean;
  /** What it is a fork of. */
  parent?: Served;
  /** An organisation's fork cannot let maintainers push. */
  ofOrganisation?: boolean;
  isPrivate?: boolean;
  /** By login: `admin`, `maintain`, `write`, `triage` or `read`. */
  roles?: Record<string, string>;
  /** As from a fine-grained token: each check run is an error and a null, or the whole rollup is. */
  hides?: "check-runs" | "rollup";
}

export interface RemarkInput {
  body: string;
  author?: string;
  /** MEMBER unless given. */
  association?: string;
  bot?: boolean;
  minimized?: boolean;
  state?: string;
}

export interface CheckInput {
  name: string;
  /** Null while it runs. */
  conclusion: string | null;
  log?: string;
  /** The head unless given. */
  commit?: string;
  summary?: string;
  workflow?: string;
  /** A commit status rather than an Actions job. */
  status?: boolean;
  /** How it ends when it is run again: as before unless given, and null to stay running. */
  onRerun?: string | null;
}

export interface FakeThread {
  id: string;
  path: string;
  line: number | null;
  isResolved: boolean;
  comments: Remark[];
}

export interface PullRequestInput {
  headRefName: string;
  baseRefName?: string;
  title?: string;
  body?: string;
  isDraft?: boolean;
  /** A served fork, or true for a stranger's. */
  fork?: boolean | Served;
}

export interface FakePullRequest extends Required<PullRequestInput> {
  id: string;
  number: number;
  url: string;
  repository: Served;
  state: "OPEN" | "CLOSED" | "MERGED";
  /** As last seen: it stays when the pull request ends or its branch goes. */
  head: string;
  /** Set these to make GitHub lag behind git. */
  mergeable?: "UNKNOWN";
  lastListedCommit?: string;
  threads: FakeThread[];
  reviews: Remark[];
  comments: Remark[];
  labels: string[];
  reviewers: string[];
  /** Workflow runs that show no job. */
  suites: { workflow: string; conclusion: string | null }[];
}

/** The login that crew has. */
export const VIEWER = "operator";

function remark(id: string, input: RemarkInput, state: string) {
  return {
    id,
    url: `https://github.com/comments/${id}`,
    viewerDidAuthor: input.author === VIEWER,
    body: input.body,
    state: input.state ?? state,
    isMinimized: input.minimized ?? false,
    authorAssociation: input.association ?? "MEMBER",
    author: { __typename: input.bot ? "Bot" : "User", login: input.author ?? "maintainer" },
  };
}
type Remark = ReturnType<typeof remark>;

export function createState(machine: Machine) {
  const repositories: Served[] = [];
  const pullRequests: FakePullRequest[] = [];
  const checks: (CheckInput & { id: number; commit: string; at: number })[] = [];
  let serial = 1000;

  const served = (name: string) => repositories.find((each) => each.name.toLowerCase() === name.toLowerCase());
  const git = (repository: Served, ...args: string[]) => machine.run(["git", ...args], { cwd: repository.remote });

  async function tip(repository: Served, branch: string) {
    const result = await git(repository, "rev-parse", "--verify", "--quiet", `refs/heads/${branch}`);
    return result.exitCode === 0 ? result.stdout : undefined;
  }

  /** The tip of the source's branch, which the repository then has too, as a fork's network does. */
  async function bring(repository: Served, source: Served, branch: string) {
    const commit = await tip(source, branch);
    if (commit && source !== repository)
      await git(repository, "fetch", "-q", "--no-write-fetch-head", source.remote, commit);
    return commit;
  }

  async function headOf(pr: FakePullRequest) {
    if (pr.state !== "OPEN" || pr.fork === true) return pr.head;
    pr.head = (await bring(pr.repository, pr.fork || pr.repository, pr.headRefName)) ?? pr.head;
    return pr.head;
  }

  /** Undefined when it conflicts. */
  async function mergedTree(pr: FakePullRequest) {
    const base = `refs/heads/${pr.baseRefName}`;
    const result = await git(pr.repository, "merge-tree", "--write-tree", base, await headOf(pr));
    return result.exitCode === 0 ? result.stdout : undefined;
  }

  async function openPullRequest({ name }: { name: string }, input: PullRequestInput) {
    const repository = served(name);
    if (repository === undefined) throw new Error(`${name} is not served`);
    const { headRefName, baseRefName = "main", title = headRefName, body = "", isDraft = false, fork = false } = input;
    const head = await (fork === true
      ? tip(repository, baseRefName)
      : bring(repository, fork || repository, headRefName));
    if (head === undefined) throw new Error(`${headRefName} was not pushed`);
    const number = pullRequests.filter((each) => each.repository === repository).length + 1;
    const pr: FakePullRequest = {
      ...{ headRefName, baseRefName, title, body, isDraft, fork, repository, head, number },
      id: `PR_${serial++}`,
      url: `https://github.com/${repository.name}/pull/${number}`,
      state: "OPEN",
      threads: [],
      reviews: [],
      comments: [],
      labels: [],
      reviewers: [],
      suites: [],
    };
    pullRequests.push(pr);
    return pr;
  }

  function addReply(thread: FakeThread, input: RemarkInput) {
    const comment = remark(`PRRC_${serial++}`, input, "SUBMITTED");
    thread.comments.push(comment);
    return comment;
  }

  /** A commit has one run of each workflow, which keeps its id when it is run again. */
  function workflowRun({ commit, workflow = "CI" }: { commit: string; workflow?: string }) {
    const all = checks.filter((each) => !each.status && each.commit === commit && (each.workflow ?? "CI") === workflow);
    const jobs = [...new Map(all.map((job) => [job.name, job])).values()];
    const failed = jobs.filter(({ conclusion }) => ["FAILURE", "TIMED_OUT", "CANCELLED"].includes(conclusion ?? ""));
    return { id: all[0].id, workflow, failed, running: jobs.some(({ conclusion }) => conclusion === null) };
  }

  function rerun(job: (typeof checks)[number]) {
    checks.push({ ...job, id: serial++, conclusion: job.onRerun === undefined ? job.conclusion : job.onRerun });
  }

  const actions = {
    addComment(pr: FakePullRequest, input: RemarkInput) {
      const comment = remark(`IC_${serial++}`, input, "SUBMITTED");
      pr.comments.push(comment);
      return comment;
    },
    pullRequests,
    openPullRequest,
    addReply,
    async setCheck(pr: FakePullRequest, input: CheckInput) {
      const commit = input.commit ?? (await headOf(pr));
      checks.push({ ...input, commit, at: Date.now(), id: serial++ });
    },
    addThread(pr: FakePullRequest, input: RemarkInput & { path?: string; line?: number | null }) {
      const { path = "README.md", line = 1 } = input;
      const thread: FakeThread = { id: `PRRT_${serial++}`, path, line, isResolved: false, comments: [] };
      addReply(thread, input);
      pr.threads.push(thread);
      return thread;
    },
    resolveThread(thread: FakeThread) {
      thread.isResolved = true;
    },
    addReview(pr: FakePullRequest, input: RemarkInput) {
      const review = remark(`PRR_${serial++}`, input, "CHANGES_REQUESTED");
      pr.reviews.push(review);
      return review;
    },
    async merge(pr: FakePullRequest, { squash = false, deleteBranch = false } = {}) {
      const tree = await mergedTree(pr);
      if (pr.state !== "OPEN" || tree === undefined) throw new Error(`${pr.url} cannot be merged`);
      const { remote } = pr.repository;
      const base = `refs/heads/${pr.baseRefName}`;
      const parents = squash ? ["-p", base] : ["-p", base, "-p", pr.head];
      const commit = await machine.git(remote, "commit-tree", tree, ...parents, "-m", `${pr.title} (#${pr.number})`);
      await machine.git(remote, "update-ref", `refs/pull/${pr.number}/head`, pr.head);
      await machine.git(remote, "update-ref", base, commit);
      pr.state = "MERGED";
      const source = typeof pr.fork === "object" ? pr.fork.remote : remote;
      if (deleteBranch) await machine.git(source, "update-ref", "-d", `refs/heads/${pr.headRefName}`);
      return commit;
    },
    async closePullRequest(pr: FakePullRequest) {
      await headOf(pr);
      pr.state = "CLOSED";
    },
  };

  return { ...actions, actions, repositories, checks, served, git, tip, workflowRun, rerun, bring, headOf, mergedTree };
}

export type State = ReturnType<typeof createState>;
