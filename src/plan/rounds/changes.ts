import type { Checking, Round } from "../../domain/round.ts";
import type { ReasonCode, Run, RunPatch } from "../../domain/run.ts";
import { queued } from "../transitions.ts";

export function withChecking(run: Run, changes: Partial<Checking>): { checking: Checking } {
  return { checking: { ...run.checking, ...changes } };
}

export function lastRoundWith({ checking }: Run, changes: Partial<Round>): Round[] {
  return checking.rounds.map((round) => (round === checking.rounds.at(-1) ? { ...round, ...changes } : round));
}

const LATER = "\n\nIts latest turn:\n\n";

/** Once work has been sent back, the agent speaks only of the fix, so its account of the change itself is kept. */
function summaryAfter({ summary, checking }: Run, words: string): string | undefined {
  if (words === "") return summary;
  const isFollowUp = checking.rounds.length > 0 || checking.reminders > 0;
  return summary && isFollowUp ? `${summary.split(LATER)[0]}${LATER}${words}` : words;
}

/** What becomes of a run whose agent has finished its turn. */
export function finished(run: Run, summary: string): RunPatch {
  return {
    state: "verifying",
    reason: "",
    summary: summaryAfter(run, summary),
    retries: 0,
    turnOver: true,
    ...withChecking(run, { inspection: undefined }),
  };
}

/** Nothing more happens until a person says so, and then with a fresh set of tries. */
export function askPerson(run: Run, why: string, changes: Partial<Checking> = {}, code?: ReasonCode): RunPatch {
  const id = run.ticket.identifier;
  const fresh = {
    roundsUsed: 0,
    reminders: 0,
    objectionTries: 0,
    misfires: {},
    deliveryFailures: 0,
    feedbackTries: 0,
    inspection: undefined,
  };
  const overrule = canOverrule({ code }) ? `; \`crew approve ${id} --anyway\` overrules this` : "";
  return {
    state: "needs-input",
    reason: `${why}. \`crew send ${id} <text>\` tells the agent what to do; \`crew resume ${id}\` tries again${overrule}`,
    code,
    attention: { cause: "stopped" },
    ...withChecking(run, { ...changes, ...fresh }),
  };
}

export function canOverrule({ code }: Pick<Run, "code">): boolean {
  return code === "objection" || code === "rejected";
}

export function sendBack(run: Run, reason: string, text: string, changes: Partial<Checking>, now: number): RunPatch {
  const message = { id: `back-${run.revision}`, from: "crew", text };
  return { reason, ...queued(run, message, now), ...withChecking(run, changes) };
}
