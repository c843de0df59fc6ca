import type { Check } from "./check.ts";
import type { Delivery } from "./checkout.ts";

export type PullRequestRef = NonNullable<Delivery["pullRequest"]>;
export type ForgeRepository = PullRequestRef["repository"];

export interface FailingCheck {
  name: string;
  url: string | undefined;
  /** What `checkLog` needs. */
  logId: string | undefined;
  /** What the check says about itself. */
  summary: string;
}

export interface ReviewComment {
  id: string;
  author: string;
  path: string | undefined;
  line: number | undefined;
  text: string;
}

export interface PullRequest {
  state: "open" | "merged" | "closed";
  head: string;
  /** False while the forge has not worked it out. */
  conflicting: boolean;
  /** Of the head alone, and of each check's latest attempt. */
  failingChecks: FailingCheck[];
  /**
   * Submitted comments in unresolved threads, and the text of standing requests for changes. Only an owner's,
   * member's or collaborator's: nobody else's words leave the adapter.
   */
  comments: ReviewComment[];
}

/** Where pull requests open. */
export interface ForgeTarget extends ForgeRepository {
  /** The fork that their branches are pushed to, if there is one. */
  head?: ForgeRepository | undefined;
}

export interface NewPullRequest {
  /** The fork that holds the branch. Absent, or the repository itself, when there is none. */
  head?: ForgeRepository | undefined;
  branch: string;
  /** The branch's tip. */
  commit: string;
  base: string;
  /** The run's pull request so far. If that is no longer open it is given back, and no other is opened. */
  continues?: PullRequestRef;
  title: string;
  body: string;
}

/** Runs on this machine, with the user's own login. Rejections say whether to try again. */
export interface Forge {
  /** Undefined for a remote that is not this forge's. It knows its own as `https://<host>/<owner>/<name>` too. */
  locate(remoteUrl: string): Promise<ForgeRepository | undefined>;
  /**
   * Opens a draft, or adopts the branch's open pull request, or one that has already merged this commit. Safe to
   * repeat. crew's own part of the body is brought up to date, and whatever others wrote there is kept.
   */
  open(repository: ForgeRepository, request: NewPullRequest): Promise<PullRequestRef>;
  /**
   * By URL. An adapter is given one server's at a time. One that cannot be read is left out, and the rest still come:
   * it rejects only when a failure left nothing to tell.
   */
  follow(pullRequests: readonly PullRequestRef[]): Promise<Map<string, PullRequest>>;
  /** The tail of the check's log, or undefined when there is none to be had. */
  checkLog(repository: ForgeRepository, check: FailingCheck): Promise<string | undefined>;
  /** The forge's part of `crew doctor`. With `offline` it asks no server. */
  check(repositories: readonly ForgeTarget[], options?: { offline?: boolean }): Promise<Check[]>;
}
