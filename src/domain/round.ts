import * as z from "zod";
import { TEAM_ROLES } from "./roles.ts";

/** Least serious first. */
export const FINDING_SEVERITIES = ["nit", "minor", "major", "critical"] as const;
export type FindingSeverity = (typeof FINDING_SEVERITIES)[number];

const text = z.string();
const number = z.number();
const role = z.enum(TEAM_ROLES);

const finding = z.object({
  severity: z.enum(FINDING_SEVERITIES),
  file: text.optional(),
  line: number.optional(),
  message: text,
});

const verdict = z.object({ role, summary: text, findings: z.array(finding) });
export type Verdict = z.infer<typeof verdict>;

/** The lines that a gate printed on only one side, when it fails both on a commit and on the base. */
const difference = z.object({ onlyHere: z.array(text), onlyOnBase: z.array(text) });
export type Difference = z.infer<typeof difference>;

const gateResult = z.object({
  name: text,
  command: text,
  passed: z.boolean(),
  /** Such as "exit code 1" or "it timed out". */
  ending: text,
  /** Its tail. */
  output: text,
  /** Set when it never got to check anything, as when its program is missing: the words that show it. */
  cannotRun: text.optional(),
  difference: difference.optional(),
});
export type GateResult = z.infer<typeof gateResult>;

/** The checks of one set of commits. */
const round = z.object({
  number,
  /** One for each checkout, by repository. */
  commits: z.record(text, text),
  at: number,
  gates: z.array(gateResult).optional(),
  verdicts: z.array(verdict),
  /** `unverified` when the only gates that fail also fail on the base. */
  outcome: z.enum(["passed", "unverified", "no gates", "failed", "void"]).optional(),
});
export type Round = z.infer<typeof round>;
export type RoundOutcome = NonNullable<Round["outcome"]>;

/**
 * A reason not to push that a person can overrule: a secret, a large file, someone's commit that the branch has
 * `dropped`, or a `stray` commit that is not the run's own. It never holds a secret's value.
 */
export const objectionSchema = z.object({
  kind: z.enum(["secret", "large", "dropped", "stray"]),
  /** The same for the same thing in the same place, whichever commit holds it, so that an overruling lasts. */
  id: text,
  /** The first commit that holds it. */
  commit: text,
  /** A file's path, or words such as "the commit message". */
  place: text,
  /** Such as "the value of STRIPE_KEY" or "200 MB, over the limit of 50 MB". */
  what: text,
});
export type Objection = z.infer<typeof objectionSchema>;

/** Slow work that runs on the host by itself, and that later passes observe. */
export const jobSchema = z.object({
  id: number,
  kind: z.enum(["gates", "base-gates", ...TEAM_ROLES]),
  at: number,
  /** Shell text by name, for the jobs that run gates. */
  gates: z.record(text, text).optional(),
});
export type Job = z.infer<typeof jobSchema>;
export type JobKind = Job["kind"];

/** What one ticket asks for on top of the config's `team`. */
const teamRequest = z.object({ reviewer: text.optional(), rounds: number.optional(), design: z.boolean().optional() });
export type TeamRequest = z.infer<typeof teamRequest>;

/** The team's part in one attempt. */
export const checkingSchema = z.object({
  request: teamRequest,
  /** The lead's and the designer's work; empty when there was nothing to add. */
  criteria: z.array(text).optional(),
  spec: text.optional(),
  leadExchanges: z.array(z.object({ question: text, answer: text.optional() })),
  rounds: z.array(round),
  /** Rounds that have counted against `team.maxRounds` since a person, or a delivery, last had a say. */
  roundsUsed: number,
  /** Times in a row that uncommitted work was sent back, and that objections were. */
  reminders: number,
  objectionTries: number,
  /** By role: why its answers for the present step could not be used. */
  failedAnswers: z.partialRecord(role, z.array(text)),
});
export type Checking = z.infer<typeof checkingSchema>;

export function freshChecking(request: TeamRequest): Checking {
  const counts = { roundsUsed: 0, reminders: 0, objectionTries: 0 };
  return { request, criteria: undefined, spec: undefined, leadExchanges: [], rounds: [], failedAnswers: {}, ...counts };
}

/** Nothing more goes back to the agent, so the commits may be handed over. */
export function isCleared({ outcome }: Round): boolean {
  return outcome === "passed" || outcome === "unverified" || outcome === "no gates";
}

/** What a round that is cleared has shown. */
export function clearedAs({ gates = [] }: Pick<Round, "gates">): RoundOutcome {
  if (gates.length === 0) return "no gates";
  return gates.every(({ passed }) => passed) ? "passed" : "unverified";
}

export function isAtLeast(severity: FindingSeverity, threshold: FindingSeverity): boolean {
  return FINDING_SEVERITIES.indexOf(severity) >= FINDING_SEVERITIES.indexOf(threshold);
}

export function describeFinding({ severity, file, line, message }: z.infer<typeof finding>): string {
  const place = file === undefined ? "" : ` ${file}${line === undefined ? "" : `:${line}`}`;
  return `[${severity}]${place}: ${message}`;
}
