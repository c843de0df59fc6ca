import type { Check } from "./check.ts";
import type { CiState, Delivery } from "./checkout.ts";

export type PullRequestRef = NonNullable<Delivery["pullRequest"]>;
export type ForgeRepository = PullRequestRef["repository"];

export interface FailingCheck {
  name: string;
  url: string | undefined;
  /** What `checkLog` needs. */
  logId: string | undefined;
  /** What the check says about itself. */
  summary: string;
  /** It was stopped, as for running too long. */
  cancelled?: boolean;
  /** Set when the forge can run it again. */
  rerun?: {
    /** What `rerun` needs. It runs all the failed checks of a group. */
    group: string;
    /** Differs from one try of the check to the next. */
    try: string;
    /** When it failed, for as long as its group still runs and so cannot be run again. */
    busySince: number | undefined;
  };
}

export interface ReviewComment {
  id: string;
  url: string;
  author: string;
  /** Undefined for a review's own text, and in the conversation. */
  thread: string | undefined;
  path: string | undefined;
  line: number | undefined;
  text: string;
}

export interface PullRequest {
  state: "open" | "merged" | "closed";
  head: string;
  draft: boolean;
  /** Of the head. */
  ci: CiState;
  /** False while the forge has not worked it out. */
  conflicting: boolean;
  /** Of the head alone, and of each check's latest attempt. */
  failingChecks: FailingCheck[];
  /**
   * The conversation, submitted comments in unresolved threads, and the text of "Comment" reviews and of standing
   * requests for changes. Only the user's own, those of people with access and those of trusted bots: nobody else's
   * words leave the adapter, and nor do crew's replies.
   */
  comments: ReviewComment[];
  /** The first few of those whose comments were left out. */
  unheard: string[];
}

export interface NewReply {
  /** Of the comment that it answers. */
  id: string;
  thread: string | undefined;
  text: string;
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
  /** It opens as ready for review, and not as a draft. */
  ready?: boolean;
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
  follow(pullRequests: readonly PullRequestRef[], trustedBots?: readonly string[]): Promise<Map<string, PullRequest>>;
  /** Adds labels and asks for reviews. Gives what the forge refused, each to follow the words "the pull request". */
  assign(ref: PullRequestRef, wanted: { labels: readonly string[]; reviewers: readonly string[] }): Promise<string[]>;
  /** Does nothing when that comment has had its reply. */
  reply(ref: PullRequestRef, reply: NewReply): Promise<void>;
  markReady(ref: PullRequestRef): Promise<void>;
  /** Runs a group's failed checks again, unless they are running. Gives the forge's reason when it will not. */
  rerun(ref: PullRequestRef, group: string): Promise<string | undefined>;
  /** The tail of the check's log, or undefined when there is none to be had. */
  checkLog(repository: ForgeRepository, check: FailingCheck): Promise<string | undefined>;
  /** The forge's part of `crew doctor`. With `offline` it asks no server. */
  check(repositories: readonly ForgeTarget[], options?: { offline?: boolean }): Promise<Check[]>;
}
