import * as z from "zod";
import { objectionSchema } from "./round.ts";

const text = z.string();
const number = z.number();
const flag = z.boolean();
const objections = z.array(objectionSchema);

/** Where one run's worktree is, or will be. */
const worktree = z.object({
  run: text,
  clone: text,
  /** The clone's git directory, when its `.git` only points there. */
  gitDir: text.optional(),
  path: text,
  branch: text,
  /** The branch's name on the remote, when a person has renamed the local one. */
  remoteBranch: text.optional(),
  /** Git there has no name or email to commit with, so commands must be given one. */
  anonymous: flag.optional(),
});
export type Worktree = z.infer<typeof worktree>;

/** A server that tests need. Without a `port`, it gets one of the run's. `command` and `ready` are shell text. */
const service = z.object({ command: text, port: number.optional(), ready: text.optional(), timeoutSeconds: number });
export type Services = Record<string, z.infer<typeof service>>;

/** What the base commit says about working in the repository: its `.crew.yaml`, else what its files suggest. */
const settings = z.object({
  /** Shell text. */
  install: text.optional(),
  /** Untracked files to bring from the clone. */
  copy: z.array(text),
  /** Shell text by name, in order. */
  gates: z.record(text, text),
  /** By name, in order. */
  services: z.record(text, service).optional(),
  pullRequest: z
    .object({
      title: text,
      branch: text,
      labels: z.array(text),
      reviewers: z.array(text),
      ready: z.enum(["never", "when-green", "at-once"]),
    })
    .partial()
    .optional(),
  /** For pull requests. One that is long, or that was not read, has no text. */
  template: z.object({ path: text, text: text.optional() }).optional(),
});
export type RepositorySettings = z.infer<typeof settings>;

const base = z.object({ remote: text, branch: text, commit: text, settings });
export type Base = z.infer<typeof base>;

/** What a branch changes, measured from where it left the base. */
const change = z.object({ from: text, commit: text, files: z.array(text) });
export type Change = z.infer<typeof change>;

const totals = { fileCount: number, bytes: number };

/** The ignored files that one cleanup moved aside, on this machine. */
const keptDirectory = z.object({
  directory: text,
  /** A file that names them all. */
  list: text,
  ...totals,
  /** Those of them that expire. */
  bulky: z.object({ ...totals, expiresAt: number.optional() }).optional(),
});
export type KeptDirectory = z.infer<typeof keptDirectory>;

const removal = z.object({
  /** Refs under `refs/crew/` that hold what the remote lacks, each with the command that brings it back. */
  saved: z.array(z.object({ what: text, ref: text, restore: text })),
  /** The first few files of each kept directory, as paths on this machine. Older records name them all. */
  keptFiles: z.array(text),
  kept: z.array(keptDirectory).optional(),
  /** Only in older records: ignored files that were deleted for being too large or too many. */
  notKept: text.optional(),
  /** Set when something could not be saved: why the worktree and branch were left in place. */
  leftBecause: text.optional(),
});
export type Removal = z.infer<typeof removal>;

/** What a pull request's checks come to. `unknown` is for those that cannot be read, or that ended without a result. */
const ci = z.enum(["green", "red", "pending", "unknown", "none"]);
export type CiState = z.infer<typeof ci>;

/** What crew owes one thread, or one comment outside any, from when the agent is sent it until the reply is posted. */
const reply = z.object({
  /** Of the last comment that it answers. */
  id: text,
  thread: text.optional(),
  url: text,
  /** What the agent calls it. */
  number,
  /** The id of the message that carried it. */
  message: text,
  /** The commit that was commented on. */
  from: text,
  /** Set, if only to nothing, when the agent's turn is over. */
  answer: text.optional(),
  /** Set when that turn's work is delivered, which makes the reply due. */
  commit: text.optional(),
});
export type Reply = z.infer<typeof reply>;

/** How far a checkout's commits have got. */
export const deliverySchema = z.object({
  approved: text.optional(),
  rejected: text.optional(),
  /** Those that a person is being asked about. */
  objections,
  overruled: objections,
  /** The last commit that this attempt handed over. */
  delivered: text.optional(),
  deliveryFailures: number,
  /** The remote branch's tip when crew last pushed it or brought it in. A push may replace only this. */
  pushed: text.optional(),
  /** Others' commits that were brought in from the remote branch. */
  broughtIn: z.array(text),
  pullRequest: z
    .object({ repository: z.object({ host: text, owner: text, name: text }), number, url: text })
    .optional(),
  /** The agent's own text for the pull request, where it gave one apart from its summary. */
  description: text.optional(),
  /** Of the pushed commit, as last seen. Set only while there is a pull request. */
  ci: ci.optional(),
  /** Those whose comments on the pull request are not passed to the agent. */
  unheard: z.array(text).optional(),
  /** The pull request has been out of draft, so a person who makes it one again is not overruled. */
  readied: flag.optional(),
  /** The pushed commit's checks that get a second try. `askedAt` is set once the forge has answered. */
  reruns: z.array(z.object({ id: text, failedTry: text, askedAt: number.optional() })).optional(),
  replies: z.array(reply).optional(),
  /** The branch's tip, if the pull request was merged before it had that commit. */
  mergedWithout: text.optional(),
  /** The pull request's head when it last set off a look at the remote branch. */
  lookedAtHead: text.optional(),
  /** The ids of the checks, comments and conflicts that the agent has been sent. */
  relayed: z.array(text),
  feedbackTries: number,
  merged: flag,
});
export type Delivery = z.infer<typeof deliverySchema>;

/** What a run forgets along with its pull request. */
export const NO_PULL_REQUEST = {
  pullRequest: undefined,
  ci: undefined,
  unheard: undefined,
  readied: undefined,
  replies: undefined,
} as const;

/** One repository in a run. */
export const checkoutSchema = z.object({
  repository: text,
  /** The branch that the ticket names as its base. */
  wantedBase: text.optional(),
  base: base.optional(),
  /** Commits that the base was at before. */
  formerBases: z.array(text),
  /** By gate name: whether it fails on the base too, and whether the agent has been shown that. */
  baseGates: z.record(text, z.object({ fails: flag, shown: flag, cannotRun: flag.optional() })),
  /** The gates could not run, so the repository's settings are read again before they next do. */
  setUpBroken: flag.optional(),
  /** Set from just before the worktree is made until it is removed. */
  worktree: worktree.optional(),
  /** The worktree may hold someone's work, so a failed start leaves it. */
  worked: flag,
  installed: flag,
  fingerprint: text.optional(),
  head: text.optional(),
  change: change.optional(),
  divergedRef: text.optional(),
  /** What a person is in the middle of in the worktree, such as a rebase, and how to hand it back. */
  occupied: text.optional(),
  /** The worktree as the agent's last turn left it. `uncommitted` is as `git status --short` prints it. */
  inspection: z.object({ commit: text, uncommitted: z.array(text), objections }).optional(),
  delivery: deliverySchema,
  removal: removal.optional(),
});
export type Checkout = z.infer<typeof checkoutSchema>;

export function newCheckout(repository: string): Checkout {
  const lists = { objections: [], overruled: [], broughtIn: [], relayed: [] };
  const delivery = { ...lists, deliveryFailures: 0, feedbackTries: 0, merged: false };
  return { repository, formerBases: [], baseGates: {}, worked: false, installed: false, delivery };
}
