import * as z from "zod";
import { ROLES } from "../domain/agent.ts";
import {
  clearedAs,
  FINDING_SEVERITIES,
  JOB_KINDS,
  JUDGE_ROLES,
  OBJECTION_KINDS,
  ROUND_OUTCOMES,
} from "../domain/round.ts";
import { ATTENTION_CAUSES, LAUNCH_PHASES, MESSAGE_STATES, REASON_CODES, RUN_STATES, type Run } from "../domain/run.ts";
import { removalSchema } from "./removal-schema.ts";

/** Goes up, with a migration, when a record of the last release would no longer pass. */
export const RUN_FORMAT = 1;

const text = z.string();
const number = z.number();
const flag = z.boolean();
/** Stored as absent, and typed as present but undefined. */
const maybeText = text.optional().transform((value) => value);
const targetStatus = z.enum(["todo", "inProgress", "inReview", "done"]);

const base = z.object({
  remote: text,
  branch: text,
  commit: text,
  settings: z.object({ install: maybeText, copy: z.array(text), gates: z.record(text, text) }),
});

const launch = z.object({
  sequence: number,
  phase: z.enum(LAUNCH_PHASES),
  at: number,
  generation: text.optional(),
  startedAt: number.optional(),
  exitCode: number.optional(),
  nudgedAt: number.optional(),
  wokeAt: number.optional(),
});

const message = z.object({
  id: text,
  from: text,
  text,
  state: z.enum(MESSAGE_STATES),
  at: number,
  launch: number.optional(),
});

const usage = z.object({
  role: z.enum(ROLES),
  source: text.optional(),
  model: text,
  day: text,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  costUsd: number.optional(),
});

const reported = z.object({
  status: targetStatus.optional(),
  movedAt: number.optional(),
  comment: text.optional(),
  link: text.optional(),
  settled: flag.optional(),
  label: z.enum(RUN_STATES).optional(),
  notified: number.optional(),
});

const finding = z.object({
  severity: z.enum(FINDING_SEVERITIES),
  file: text.optional(),
  line: number.optional(),
  message: text,
});

const round = z
  .object({
    number,
    commit: text,
    at: number,
    gates: z
      .array(
        z.object({ name: text, command: text, passed: flag, ending: text, output: text, cannotRun: text.optional() }),
      )
      .optional(),
    verdicts: z.array(z.object({ role: z.enum(JUDGE_ROLES), summary: text, findings: z.array(finding) })),
    outcome: z.enum(ROUND_OUTCOMES).optional(),
  })
  // The first release stored every round that was cleared as passed.
  .overwrite((stored) => (stored.outcome === "passed" ? { ...stored, outcome: clearedAs(stored) } : stored));

const objection = z.object({ kind: z.enum(OBJECTION_KINDS), id: text, commit: text, place: text, what: text });

const checking = z.object({
  request: z.object({ reviewer: text.optional(), rounds: number.optional(), design: flag.optional() }),
  criteria: z.array(text).optional(),
  spec: text.optional(),
  leadExchanges: z.array(z.object({ question: text, answer: text.optional() })),
  inspection: z
    .object({
      commit: text,
      uncommitted: z.array(text),
      objections: z.array(objection).optional(),
      dropped: z.array(objection).optional(),
    })
    .optional(),
  rounds: z.array(round),
  roundsUsed: number,
  reminders: number,
  baseGates: z.record(text, z.object({ fails: flag, shown: flag, cannotRun: flag.optional() })),
  misfires: z.partialRecord(z.enum(ROLES), z.array(text)),
  objectionTries: number.optional(),
  objections: z.array(objection).optional(),
  overruled: z.array(objection).optional(),
  setUpBroken: flag.optional(),
  approved: text.optional(),
  rejected: text.optional(),
  delivered: text.optional(),
  deliveryFailures: number,
  relayed: z.array(text),
  feedbackTries: number,
});

const stored = z.object({
  name: text,
  revision: number,
  ticket: z.object({ id: text, identifier: text, title: text, url: text }),
  repository: text,
  host: text,
  model: text,
  createdAt: number,
  ports: z.object({ first: number, count: number }),
  state: z.enum(RUN_STATES),
  reason: text,
  code: z.enum(REASON_CODES).optional(),
  since: number,
  clock: z.object({ boot: text, wall: number, awake: number }).optional(),
  attention: z
    .object({ cause: z.enum(ATTENTION_CAUSES), question: text.optional(), dialog: flag.optional() })
    .optional(),
  retryAt: number.optional(),
  retries: number,
  cleanup: z.enum(["requested", "blocked"]).optional(),
  attempt: number,
  claim: z.object({ attempt: number, commentId: text }).optional(),
  targetStatus: targetStatus.optional(),
  standing: z.object({ backlog: flag, labelled: flag, startedIn: text.optional(), at: number }).optional(),
  reported,
  worktree: z.object({ run: text, clone: text, path: text, branch: text, anonymous: flag.optional() }).optional(),
  base: base.optional(),
  formerBases: z.array(text).optional(),
  worked: flag,
  installed: flag,
  briefed: flag,
  fingerprint: text.optional(),
  head: text.optional(),
  change: z.object({ from: text, commit: text, files: z.array(text) }).optional(),
  divergedRef: text.optional(),
  removal: removalSchema.optional(),
  launch: launch.optional(),
  introduced: flag,
  turnOver: flag,
  sessionId: text.optional(),
  allowedHosts: z.array(text),
  summary: text.optional(),
  lastFailure: z.object({ exitCode: number.optional(), output: text }).optional(),
  messages: z.array(message),
  jobs: z.array(z.object({ id: number, kind: z.enum(JOB_KINDS), at: number, gates: z.record(text, text).optional() })),
  checking,
  pushed: text.optional(),
  broughtIn: z.array(text).optional(),
  lookedAtHead: text.optional(),
  pullRequest: z
    .object({ repository: z.object({ host: text, owner: text, name: text }), number, url: text })
    .optional(),
  usage: z.array(usage),
  measuredAt: number.optional(),
  workedMs: number,
  budgetFrom: z.object({ ms: number, tokens: number }).optional(),
});

type Whole<T> = T extends object ? { [Key in keyof T]-?: Whole<NonNullable<T[Key]>> } : T;
/** Parsing drops what the schema does not name, so an optional field that it lacks must not compile. */
type Lossless<Parsed> = Whole<Parsed> extends Whole<Run> ? z.ZodType<Run> : never;

export const runSchema: Lossless<z.output<typeof stored>> = stored;
