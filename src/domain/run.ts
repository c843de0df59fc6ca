import type { Role, TokenUsage } from "./agent.ts";
import { CrewError } from "./errors.ts";
import type { PullRequestRef } from "./forge.ts";
import type { Change, Checking, Job } from "./round.ts";
import type { PortBlock } from "./sandbox.ts";
import type { TargetStatus, TicketRef } from "./ticket.ts";
import type { Claim } from "./tracker.ts";
import type { Base, Removal, Worktree } from "./worktree.ts";

export const RUN_STATES = [
  "preparing",
  "working",
  "needs-input",
  "verifying",
  "awaiting-approval",
  "in-review",
  "waiting",
  "paused",
  "failed",
  "done",
] as const;
export type RunState = (typeof RUN_STATES)[number];

/** `ending` is the decision that the agent must stop; `ended` is the fact that nothing of it is left. */
export const LAUNCH_PHASES = ["opening", "installing", "running", "ending", "ended"] as const;

/** One start of the developer agent, with the install step before it if that is still owed. */
export interface Launch {
  sequence: number;
  phase: (typeof LAUNCH_PHASES)[number];
  at: number;
  /** The terminal server's, once the terminal is open. */
  generation?: string;
  /** When the agent itself was seen to have started. */
  startedAt?: number;
  exitCode?: number;
  nudgedAt?: number;
  /** When this machine last woke from sleep, before which the agent could show no progress. */
  wokeAt?: number;
}

export const MESSAGE_STATES = ["queued", "sent", "delivered", "undelivered"] as const;

export interface Message {
  /** Unique for its source, such as a comment's id, so that nothing is sent twice. */
  id: string;
  from: string;
  text: string;
  state: (typeof MESSAGE_STATES)[number];
  /** Of the last change of state. */
  at: number;
  /** The launch whose prompt carried it, if it was not typed. */
  launch?: number;
}

/** `stopped` is for finished work that cannot go on: out of rounds, no change, no verdict, or not deliverable. */
export const ATTENTION_CAUSES = ["question", "stall", "diverged", "lead", "stopped"] as const;

/** Why a run in `needs-input` needs a person. */
export interface Attention {
  cause: (typeof ATTENTION_CAUSES)[number];
  question?: string;
  /** The question is a dialog, which only the terminal can answer. */
  dialog?: boolean;
}

/** The reasons that rules tell apart. */
export const REASON_CODES = ["objection", "rejected", "pull-request-red", "ticket-withdrawn"] as const;
export type ReasonCode = (typeof REASON_CODES)[number];

/** What the ticket last said of whether it is to be worked. Only a change counts, so a person can overrule it. */
export interface Standing {
  backlog: boolean;
  labelled: boolean;
  /** The status that the attempt began in. */
  startedIn?: string;
  at: number;
}

/** The wall clock beside one that neither is set nor runs during sleep. */
export interface ClockReading {
  boot: string;
  wall: number;
  awake: number;
}

export interface RoleUsage extends TokenUsage {
  role: Role;
  /** Which tally this was read from. A later reading replaces only its own. */
  source?: string;
}

/** What the outside world has been told, so that a pass can tell what it still owes. */
export interface Reported {
  status?: TargetStatus;
  movedAt?: number;
  comment?: string;
  link?: string;
  settled?: boolean;
  /** The state that the terminal shows. */
  label?: RunState;
  /** The `since` of the last state that a person was notified of. */
  notified?: number;
}

export interface Run {
  /** The ticket's identifier at the first launch, in lower case. It names the record, branch and terminal. */
  name: string;
  /** Goes up with each write, so that an action planned on an older record is dropped. */
  revision: number;
  ticket: TicketRef & { title: string; url: string };
  repository: string;
  host: string;
  model: string;
  createdAt: number;
  ports: PortBlock;

  state: RunState;
  reason: string;
  code?: ReasonCode;
  since: number;
  /** As of the last write, so that the record's times can follow a clock that has jumped since. */
  clock?: ClockReading;
  attention?: Attention;
  /** When a run that is waiting, or that failed to start, is due again. */
  retryAt?: number;
  retries: number;
  /** `blocked` when work could not be saved; only a person asks again. */
  cleanup?: "requested" | "blocked";

  attempt: number;
  claim?: Claim;
  /** Where the ticket should be. Unset until an agent has started on this attempt. */
  targetStatus?: TargetStatus;
  standing?: Standing;
  reported: Reported;

  /** Set from just before the worktree is made until it is removed. */
  worktree?: Worktree;
  base?: Base;
  /** Commits that the base was at before. */
  formerBases?: string[];
  /** The worktree may hold someone's work, so a failed start leaves it. */
  worked: boolean;
  installed: boolean;
  /** This attempt's prompt has been written to the host. */
  briefed: boolean;
  fingerprint?: string;
  head?: string;
  change?: Change;
  divergedRef?: string;
  removal?: Removal;

  launch?: Launch;
  /** The developer agent has been given this attempt's prompt. */
  introduced: boolean;
  /** Its last turn is finished, so what the run owes is checking, not more work. */
  turnOver: boolean;
  sessionId?: string;
  /** What its agents need on top of the allow-list. */
  allowedHosts: string[];
  /** The agent's words when it first finished the change, then those of its latest turn. */
  summary?: string;
  /** Kept from the last agent or install step that ended badly. */
  lastFailure?: { exitCode?: number; output: string };
  messages: Message[];

  jobs: Job[];
  checking: Checking;
  /** The remote branch's tip when crew last pushed it or brought it in. A push may replace only this. */
  pushed?: string;
  /** Others' commits that were brought in from the remote branch. */
  broughtIn?: string[];
  /** The pull request's head when it last set off a look at the remote branch. */
  lookedAtHead?: string;
  pullRequest?: PullRequestRef;

  usage: RoleUsage[];
  measuredAt?: number;
  /** Time in `working` before `since`. */
  workedMs: number;
  /** What had been spent when a person last granted a fresh budget. */
  budgetFrom?: { ms: number; tokens: number };
}

export type RunPatch = Partial<Omit<Run, "name" | "revision">>;

/** A record that could not be read. Its worktree is kept and its ticket is held. */
export interface DamagedRun {
  name: string;
  problem: string;
}

export function newRun(
  choices: Pick<Run, "name" | "ticket" | "repository" | "host" | "model" | "ports" | "checking">,
  now: number,
): Run {
  const counts = { revision: 0, attempt: 1, retries: 0, workedMs: 0 };
  const flags = { worked: false, installed: false, briefed: false, introduced: false, turnOver: false };
  const lists = { allowedHosts: [], messages: [], jobs: [], usage: [] };
  return {
    ...choices,
    state: "preparing",
    reason: "",
    createdAt: now,
    since: now,
    reported: {},
    ...counts,
    ...flags,
    ...lists,
  };
}

export function holdsSlot(run: Run): boolean {
  // Saving and removing a large worktree takes seconds, for which no launch should wait.
  if (run.cleanup === "requested" && !isLaunched(run)) return false;
  // Only an agent that is stopped in the middle of a turn keeps its slot while it waits for a person.
  if (run.state === "needs-input") return !run.turnOver && isLaunched(run);
  return ["preparing", "working", "verifying"].includes(run.state);
}

export function needsPerson(run: Run): boolean {
  return ["needs-input", "awaiting-approval", "failed"].includes(run.state);
}

export function hasStarted(run: Run): boolean {
  return run.targetStatus !== undefined;
}

export function isLaunched(run: Run): boolean {
  return run.launch !== undefined && run.launch.phase !== "ended";
}

function required<T>(run: Run, value: T | undefined, what: string): T {
  if (value === undefined) throw new CrewError(`${run.ticket.identifier} has no ${what}`, { kind: "input" });
  return value;
}

export function checkoutOf(run: Run): Pick<Run, "repository" | "worktree" | "base" | "head" | "removal"> {
  return run;
}

export function worktreeOf(run: Run): Worktree {
  return required(run, run.worktree, "worktree");
}

export function baseOf(run: Run): Base {
  return required(run, run.base, "worktree");
}

export function changeOf(run: Run): Change {
  return required(run, run.change, "commits yet");
}

export function workedMs(run: Run, now: number): number {
  return run.workedMs + (run.state === "working" ? Math.max(0, now - run.since) : 0);
}

/** Cache reads are left out: they dwarf the rest and cost little. */
export function tokensUsed(usage: readonly Pick<TokenUsage, "input" | "output" | "cacheWrite">[]): number {
  return usage.reduce((sum, { input, output, cacheWrite }) => sum + input + output + cacheWrite, 0);
}

export function costOf(usage: readonly Pick<TokenUsage, "costUsd">[]): number | undefined {
  const costs = usage.flatMap(({ costUsd }) => costUsd ?? []);
  return costs.length === 0 ? undefined : costs.reduce((sum, cost) => sum + cost);
}

/** The one way a run changes, so that what belongs to a state never outlives it. */
export function patched(before: Run, patch: RunPatch, now: number): Run {
  const former = patch.base && before.base && patch.base.commit !== before.base.commit ? before.base.commit : undefined;
  const run = former ? { ...before, formerBases: [...(before.formerBases ?? []), former] } : before;
  if (patch.state === undefined || patch.state === run.state) return { ...run, ...patch };
  const turnOver = patch.state !== "working" && run.turnOver;
  return {
    ...run,
    since: now,
    workedMs: workedMs(run, now),
    code: undefined,
    attention: undefined,
    retryAt: undefined,
    turnOver,
    ...patch,
  };
}
