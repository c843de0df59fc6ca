import { type Served, type State, VIEWER } from "./state.ts";

interface Call {
  state: State;
  repository: Served;
  /** What the path names: a login, a workflow run or a pull request. */
  subject: string;
  body: { labels?: string[]; reviewers?: string[]; team_reviewers?: string[] };
}

type Reply = [status: number, body: unknown];

const LEGACY_ROLES: Record<string, string> = { maintain: "write", triage: "read" };

const pullRequestOf = ({ state, repository, subject }: Call) =>
  state.pullRequests.filter((pr) => pr.repository === repository)[Number(subject) - 1];

const ROUTES: Record<string, [RegExp, (call: Call) => Reply]> = {
  Permission: [
    /^GET collaborators\/([^/]+)\/permission$/,
    ({ repository, subject }) => {
      const role = repository.roles?.[subject] ?? (repository.isPrivate ? "none" : "read");
      return [200, { permission: LEGACY_ROLES[role] ?? role, role_name: role }];
    },
  ],
  Rerun: [
    /^POST actions\/runs\/(\d+)\/rerun-failed-jobs$/,
    ({ state, subject }) => {
      const { running, failed } = state.workflowRun(state.checks.filter(({ id }) => id === Number(subject))[0]);
      if (running) return [403, { message: "This workflow is already running" }];
      failed.forEach(state.rerun);
      return [201, {}];
    },
  ],
  Labels: [
    /^POST issues\/(\d+)\/labels$/,
    (call) => {
      const pr = pullRequestOf(call);
      pr.labels = [...new Set([...pr.labels, ...(call.body.labels ?? [])])];
      return [200, pr.labels.map((name) => ({ name }))];
    },
  ],
  Reviewers: [
    /^POST pulls\/(\d+)\/requested_reviewers$/,
    (call) => {
      const { reviewers = [], team_reviewers: teams = [] } = call.body;
      if (reviewers.includes(VIEWER)) return [422, { message: "Review cannot be requested from pull request author." }];
      if (reviewers.some((login) => !call.repository.roles?.[login])) {
        return [422, { message: "Reviews may only be requested from collaborators." }];
      }
      const pr = pullRequestOf(call);
      pr.reviewers = [...new Set([...pr.reviewers, ...reviewers, ...teams.map((team) => `team ${team}`)])];
      return [201, {}];
    },
  ],
};

/** Undefined for a request that is none of these. Each of them needs write access. */
export function route(state: State, method: string, path: string) {
  const [, name = "", rest] = /\/repos\/([^/]+\/[^/]+)\/(.*)/.exec(path) ?? [];
  const repository = state.served(name);
  for (const [operation, [pattern, perform]] of Object.entries(ROUTES)) {
    const subject = pattern.exec(`${method} ${rest}`)?.[1];
    if (subject === undefined || repository === undefined) continue;
    const answer = (body: Call["body"]): Reply =>
      repository.permission === "READ"
        ? [403, { message: "Must have push access to repository" }]
        : perform({ state, repository, subject, body });
    return { operation, answer };
  }
  return undefined;
}
