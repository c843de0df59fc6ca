import * as z from "zod";
import { ROLES } from "./agent.ts";
import { attemptSchema } from "./attempt.ts";
import { type Base, type Change, type Checkout, checkoutSchema, type Delivery, type Worktree } from "./checkout.ts";
import { badInput } from "./errors.ts";
import { NO_REASON } from "./reason.ts";
import type { Round } from "./round.ts";
import { type InputCause, type StateName, stateSchema } from "./state.ts";
import type { TargetStatus } from "./ticket.ts";

const text = z.string();
const number = z.number();

const roleUsage = z.object({
  role: z.enum(ROLES),
  /** Which tally this was read from. A later reading replaces only its own. */
  source: text.optional(),
  model: text,
  day: text,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  costUsd: number.optional(),
});
export type RoleUsage = z.infer<typeof roleUsage>;

/** The wall clock beside one that neither is set nor runs during sleep. */
const clockReading = z.object({ boot: text, wall: number, awake: number });
export type ClockReading = z.infer<typeof clockReading>;

/** crew's durable record of working one ticket. */
export const runSchema = z
  .object({
    /** The ticket's identifier at the first launch, in lower case. It names the record, branch and terminal. */
    name: text,
    /** Goes up with each write, so that an action planned on an older record is dropped. */
    revision: number,
    /** The name of the source that the ticket came from. */
    source: text,
    ticket: z.object({ id: text, identifier: text, title: text, url: text }),
    host: text,
    ports: z.object({ first: number, count: number }),
    createdAt: number,
    /** As of the last write, so that the record's times can follow a clock that has jumped since. */
    clock: clockReading.optional(),
    state: stateSchema,
    attempt: attemptSchema,
    checkouts: z.tuple([checkoutSchema], checkoutSchema),
    /** Only ever added to. */
    usage: z.array(roleUsage),
    measuredAt: number.optional(),
    /** Time in `working` before the present state. */
    workedMs: number,
    /** What had been spent when a person last granted a fresh budget. */
    budgetFrom: z.object({ ms: number, tokens: number }).optional(),
  })
  .refine(
    ({ state, attempt: { launch, jobs }, checkouts }) =>
      state.name !== "done" ||
      ((launch?.phase ?? "ended") === "ended" && jobs.length === 0 && !checkouts.some(({ worktree }) => worktree)),
    { path: ["state"], error: "is done, but the run still has a launch, a job or a worktree" },
  );
export type Run = z.infer<typeof runSchema>;

/** A record that could not be read. Its worktree is kept and its ticket is held. */
export interface DamagedRun {
  name: string;
  problem: string;
}

export function newRun(
  choices: Pick<Run, "name" | "source" | "ticket" | "host" | "ports" | "attempt" | "checkouts">,
  now: number,
): Run {
  const state = { name: "preparing", since: now, reason: NO_REASON } as const;
  return { ...choices, revision: 0, createdAt: now, state, usage: [], workedMs: 0 };
}

export function runName(identifier: string): string {
  return identifier.toLowerCase();
}

/** The one that the agent works in. */
export function checkoutOf(run: Run): Checkout {
  return run.checkouts[0];
}

export function deliveryOf(run: Run): Delivery {
  return checkoutOf(run).delivery;
}

function required<T>(run: Run, value: T | undefined, what: string): T {
  if (value === undefined) throw badInput(`${run.ticket.identifier} has no ${what}`);
  return value;
}

export function worktreeOf(run: Run): Worktree {
  return required(run, checkoutOf(run).worktree, "worktree");
}

export function baseOf(run: Run): Base {
  return required(run, checkoutOf(run).base, "worktree");
}

export function changeOf(run: Run): Change {
  return required(run, checkoutOf(run).change, "commits yet");
}

export function lastRound(run: Run): Round | undefined {
  return run.attempt.checking.rounds.at(-1);
}

/** The commit of the agent's checkout that a round checks. */
export function commitOf(run: Run, round: Round): string {
  return round.commits[checkoutOf(run).repository] ?? "";
}

/** Whether the round is of the commits that the checkouts are at now. */
export function isCurrent(run: Run, round: Round | undefined): round is Round {
  return round !== undefined && run.checkouts.every(({ repository, head }) => round.commits[repository] === head);
}

export function isIn(run: Run, ...states: StateName[]): boolean {
  return states.includes(run.state.name);
}

/** Why the run needs input, if it does. */
export function causeOf({ state }: Run): InputCause | undefined {
  return state.name === "needs-input" ? state.cause : undefined;
}

export function questionOf({ state }: Run): string | undefined {
  return state.name === "needs-input" ? state.question : undefined;
}

/** The agent's last turn is finished, so what the run owes is checking, not more work. */
export function isTurnOver({ state }: Run): boolean {
  return "returnsTo" in state
    ? state.returnsTo === "verifying"
    : state.name !== "preparing" && state.name !== "working";
}

export function isLaunched({ attempt: { launch } }: Run): boolean {
  return launch !== undefined && launch.phase !== "ended";
}

export function holdsSlot(run: Run): boolean {
  // An agent that is stopped in the middle of a turn keeps its slot, until a cleanup has ended it. Saving and removing
  // a large worktree takes seconds, for which no launch should wait.
  if (isIn(run, "needs-input", "cleaning-up")) return !isTurnOver(run) && isLaunched(run);
  return isIn(run, "preparing", "working", "verifying");
}

export function needsPerson(run: Run): boolean {
  return isIn(run, "needs-input", "awaiting-approval", "failed");
}

export function isMerged(run: Run): boolean {
  return run.checkouts.every(({ delivery }) => delivery.merged);
}

/** Where the ticket should be. Undefined until an agent has started on this attempt. */
export function targetStatusOf(run: Run): TargetStatus | undefined {
  if (isMerged(run)) return "done";
  if (run.checkouts.every(({ delivery }) => delivery.delivered !== undefined)) return "inReview";
  return run.attempt.started ? "inProgress" : undefined;
}

export function workedMs({ state, workedMs }: Run, now: number): number {
  return workedMs + (state.name === "working" ? Math.max(0, now - state.since) : 0);
}
