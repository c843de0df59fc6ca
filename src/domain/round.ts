import type { Role } from "./agent.ts";

/** Least serious first. */
export const FINDING_SEVERITIES = ["nit", "minor", "major", "critical"] as const;
export type FindingSeverity = (typeof FINDING_SEVERITIES)[number];

export const JUDGE_ROLES = ["tester", "reviewer"] as const;
export type JudgeRole = (typeof JUDGE_ROLES)[number];
export type TeamRole = Exclude<Role, "developer">;

export interface Finding {
  severity: FindingSeverity;
  file?: string;
  line?: number;
  message: string;
}

export interface Verdict {
  role: JudgeRole;
  summary: string;
  findings: Finding[];
}

export interface GateResult {
  name: string;
  command: string;
  passed: boolean;
  /** Such as "exit code 1" or "timed out after 20 min". */
  ending: string;
  /** Its tail. */
  output: string;
  /** Set when it never got to check anything, as when its program is missing: the words that show it. */
  cannotRun?: string;
}

export const MAX_ROUNDS = 10;
/** `unverified` when the only gates that fail also fail on the base. */
export const ROUND_OUTCOMES = ["passed", "unverified", "no gates", "failed", "void"] as const;
export type RoundOutcome = (typeof ROUND_OUTCOMES)[number];

/** One commit's checks. */
export interface Round {
  number: number;
  commit: string;
  at: number;
  gates?: GateResult[];
  verdicts: Verdict[];
  outcome?: RoundOutcome;
}

/** Nothing more goes back to the agent, so the commit may be handed over. */
export function isCleared({ outcome }: Round): boolean {
  return outcome === "passed" || outcome === "unverified" || outcome === "no gates";
}

/** What a round that is cleared has shown. */
export function clearedAs({ gates = [] }: Pick<Round, "gates">): RoundOutcome {
  if (gates.length === 0) return "no gates";
  return gates.every(({ passed }) => passed) ? "passed" : "unverified";
}

export const OBJECTION_KINDS = ["secret", "large", "dropped", "stray"] as const;

/**
 * A reason not to push that a person can overrule: a secret, a large file, someone's commit that the branch has
 * `dropped`, or a `stray` commit that is not the run's own. It never holds a secret's value.
 */
export interface Objection {
  kind: (typeof OBJECTION_KINDS)[number];
  /** The same for the same thing in the same place, whichever commit holds it, so that an overruling lasts. */
  id: string;
  /** The first commit that holds it. */
  commit: string;
  /** A file's path, or words such as "the commit message". */
  place: string;
  /** Such as "the value of STRIPE_KEY" or "200 MB, over the limit of 50 MB". */
  what: string;
}

/** The worktree as the agent's last turn left it. */
export interface Inspection {
  commit: string;
  /** As `git status --short` prints them. */
  uncommitted: string[];
  /** Undefined until the commits have been searched. */
  objections?: Objection[];
  /** Undefined until the branch's history has been looked through. */
  dropped?: Objection[];
}

/** What a branch changes, measured from where it left the base. */
export interface Change {
  from: string;
  commit: string;
  files: string[];
}

export const JOB_KINDS = ["gates", "base-gates", "lead", "designer", "tester", "reviewer"] as const;
export type JobKind = (typeof JOB_KINDS)[number];

/** Slow work that runs on the host by itself, and that later passes observe. */
export interface Job {
  id: number;
  kind: JobKind;
  at: number;
  /** Shell text by name, for the jobs that run gates. */
  gates?: Record<string, string>;
}

/** What one ticket asks for on top of the config's `team`. */
export interface TeamRequest {
  reviewer?: string;
  rounds?: number;
  design?: boolean;
}

/** Everything about checking and delivering one attempt's work. */
export interface Checking {
  request: TeamRequest;
  /** The lead's and the designer's work; empty when there was nothing to add. */
  criteria?: string[];
  spec?: string;
  leadExchanges: { question: string; answer?: string }[];
  inspection?: Inspection;
  rounds: Round[];
  /** Rounds that have counted against `team.maxRounds` since a person, or a delivery, last had a say. */
  roundsUsed: number;
  /** Times in a row that uncommitted work was sent back. */
  reminders: number;
  /** By gate name: whether it fails on the base too, and whether the agent has been shown that. */
  baseGates: Record<string, { fails: boolean; shown: boolean; cannotRun?: boolean }>;
  /** By role: why its answers for the present step could not be used. */
  misfires: Partial<Record<TeamRole, string[]>>;
  /** Times in a row that objections were sent back. */
  objectionTries?: number;
  /** Those that a person is being asked about. */
  objections?: Objection[];
  overruled?: Objection[];
  /** The gates could not run, so the repository's settings are read again before they next do. */
  setUpBroken?: boolean;
  approved?: string;
  rejected?: string;
  /** The last commit that was handed over. */
  delivered?: string;
  deliveryFailures: number;
  /** The ids of the checks, comments and conflicts that the agent has been sent. */
  relayed: string[];
  feedbackTries: number;
}

export function freshChecking(request: TeamRequest): Checking {
  const counts = { roundsUsed: 0, reminders: 0, deliveryFailures: 0, feedbackTries: 0 };
  return { request, leadExchanges: [], rounds: [], baseGates: {}, misfires: {}, relayed: [], ...counts };
}

export function isAtLeast(severity: FindingSeverity, threshold: FindingSeverity): boolean {
  return FINDING_SEVERITIES.indexOf(severity) >= FINDING_SEVERITIES.indexOf(threshold);
}

export function describeFinding({ severity, file, line, message }: Finding): string {
  const place = file === undefined ? "" : ` ${file}${line === undefined ? "" : `:${line}`}`;
  return `[${severity}]${place}: ${message}`;
}
