import { because, type RemedyAction } from "../domain/reason.ts";
import { clearedAs } from "../domain/round.ts";

/** Goes up, with a migration, when a record of the last release would no longer pass. */
export const RUN_FORMAT = 2;

// biome-ignore lint/suspicious/noExplicitAny: the result of a migration is checked, so its input need not be
type Stored = Record<string, any>;

/** Format 1 wrote the commands that mend a reason into the reason itself. */
const ADVICE = /[;.] (?:then run |look with )?`crew (?:resume|send|attach|cleanup|diff) .*$/s;

const REMEDIES: Record<string, RemedyAction[]> = {
  "awaiting-approval": ["diff", "approve", "reject"],
  paused: ["resume", "cleanup"],
  failed: ["logs", "retry"],
  "cleanup-blocked": ["cleanup"],
  question: ["answer"],
  lead: ["answer"],
  dialog: ["attach"],
  stall: ["attach", "pause"],
  diverged: ["status"],
  stopped: ["send", "retry"],
};

function stateOf({ state, since, reason, attention, retryAt, turnOver, cleanup }: Stored, outcome: string): Stored {
  const code = cleanup === "blocked" ? "cleanup-blocked" : attention?.dialog ? "dialog" : (attention?.cause ?? state);
  const message = state === "awaiting-approval" ? outcome : reason.replace(ADVICE, "");
  const isCleaningUp = cleanup === "requested" && state !== "done";
  return {
    cause: "question",
    ...attention,
    name: isCleaningUp ? "cleaning-up" : state,
    from: state,
    since,
    reason: because(code, message, ...((!isCleaningUp && REMEDIES[code]) || [])),
    retryAt: state === "waiting" ? (retryAt ?? since) : retryAt,
    returnsTo: turnOver ? "verifying" : "preparing",
  };
}

/** Format 1 was flat. Each part of format 2 is offered every old field, and parsing keeps the part's own. */
function fromFormat1(stored: Stored): Stored {
  // It let a run be done with these still on record, which format 2 refuses.
  const ended = { launch: stored.launch && { ...stored.launch, phase: "ended" }, jobs: [], worktree: undefined };
  const old = stored.state === "done" ? { ...stored, ...ended } : stored;
  const { repository, checking, targetStatus } = old;
  const rounds = checking.rounds.map((round: Stored) => ({
    ...round,
    commits: { [repository]: round.commit },
    // It called every round that was cleared `passed`, whatever its gates showed.
    outcome: round.outcome === "passed" ? clearedAs(round) : round.outcome,
  }));
  const added = { objectionTries: 0, formerBases: [], objections: [], overruled: [], broughtIn: [] };
  const fields = { ...added, ...old, ...checking };
  return {
    ...old,
    source: /^https?:/.test(old.ticket.url) ? "linear" : "markdown",
    state: stateOf(old, rounds.at(-1)?.outcome ?? ""),
    attempt: {
      ...old,
      number: old.attempt,
      agent: old.model,
      started: targetStatus !== undefined,
      promptWritten: old.briefed,
      promptDelivered: old.introduced,
      checking: { ...fields, rounds, failedAnswers: checking.misfires },
    },
    // Its inspection did not look for secrets, so that is done again.
    checkouts: [{ ...fields, inspection: undefined, delivery: { ...fields, merged: targetStatus === "done" } }],
  };
}

/** The record in the present format, or undefined for a format that is not known. Throws on one that lacks a part. */
export function migrated(stored: Stored | null): unknown {
  if (stored?.format === 1) return fromFormat1(stored);
  return stored?.format === RUN_FORMAT ? stored : undefined;
}
