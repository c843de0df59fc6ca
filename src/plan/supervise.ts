import type { Action, Policy } from "../domain/action.ts";
import type { Activity } from "../domain/agent.ts";
import type { OrchestratorConfig } from "../domain/config.ts";
import { type Launch, type Run, type RunPatch, tokensUsed, workedMs } from "../domain/run.ts";
import type { LaunchObservation } from "../domain/world.ts";
import { exitedWith } from "./last-words.ts";
import { wasKilled } from "./launching.ts";
import { nextMessage } from "./messages.ts";
import { finished } from "./rounds/changes.ts";
import { change, ending, failed, paused, queued, waitingForQuota, withLaunch } from "./transitions.ts";

const INTERRUPTED = 130;
const NUDGE =
  "You have shown no progress for a while. If a command is stuck, stop it and carry on. " +
  "If you cannot go on without an answer, ask on a line starting with QUESTION:";

interface Situation {
  run: Run;
  launch: Launch;
  seen: LaunchObservation;
  now: number;
  limits: OrchestratorConfig;
}

/** Whether the run is waiting on its agent's turn, so that what the agent does next decides its state. */
function isMidTurn(run: Run): boolean {
  return run.state === "working" || run.attention?.cause === "question" || run.attention?.cause === "stall";
}

function outOfQuota({ run, launch, now }: Situation, resetsAt: number | undefined): RunPatch {
  return { ...ending(run), ...waitingForQuota(run.model, resetsAt, launch.at, now) };
}

/** An agent that ends with no sign of having read its prompt is owed the messages that were in it. */
function unread({ run, launch, seen }: Situation): RunPatch {
  if (!seen.interactive || run.sessionId === undefined || seen.report === undefined) return {};
  if (seen.report.activeAt !== undefined) return {};
  return {
    messages: run.messages.map((message) =>
      message.launch === launch.sequence ? { ...message, state: "queued", launch: undefined } : message,
    ),
  };
}

function asking(question: string | undefined, dialog: boolean, now: number): RunPatch {
  const attention = { cause: "question", question, dialog } as const;
  return { state: "needs-input", since: now, reason: "the agent has a question", attention };
}

function onExit(situation: Situation): RunPatch {
  const { run, seen, now, limits } = situation;
  const { exitCode } = seen.progress;
  const activity = seen.report?.activity;
  const over = ending(run, exitCode);
  if (!isMidTurn(run)) return over;
  if (activity?.kind === "out-of-quota") return outOfQuota(situation, activity.resetsAt);
  if (activity?.kind === "finished") return { ...over, ...finished(run, activity.summary) };
  if (exitCode === 0 && !seen.interactive) {
    // The halt that follows adds a plain agent's own words, once it has masked them.
    if (activity?.kind !== "asking") return { ...over, ...finished(run, "") };
    return { ...over, ...asking(activity.question || undefined, false, now), retries: 0 };
  }
  if (exitCode === 0 || exitCode === INTERRUPTED) return { ...paused(run, "the agent was closed"), ...over };
  return { ...over, ...failed(run, exitedWith(exitCode ?? 1), limits, now) };
}

function onTerminalGone({ run, launch, seen, now, limits }: Situation): RunPatch {
  const activity = seen.report?.activity;
  if (!isMidTurn(run)) return ending(run);
  if (activity?.kind === "finished") return { ...ending(run), ...finished(run, activity.summary) };
  if (seen.terminal === "closed") return paused(run, "its terminal was closed");
  if (wasKilled(launch, seen)) return { ...ending(run), ...failed(run, "the agent was killed", limits, now) };
  return { ...ending(run), state: "preparing", reason: "resuming after its terminal was lost" };
}

function overBudget({ run, now, limits }: Situation): RunPatch | undefined {
  const { minutes, tokens } = limits.budget;
  const from = run.budgetFrom ?? { ms: 0, tokens: 0 };
  if (minutes !== undefined && workedMs(run, now) - from.ms > minutes * 60_000) {
    return paused(run, `it used its budget of ${minutes} min`);
  }
  if (tokens !== undefined && tokensUsed(run.usage) - from.tokens > tokens) {
    return paused(run, `it used its budget of ${tokens} tokens`);
  }
  return undefined;
}

function stalled({ run, launch, seen, now, limits }: Situation): RunPatch | undefined {
  if (seen.activeAt === undefined) return undefined;
  const patience = limits.stallMinutes * 60_000;
  const { nudgedAt } = launch;
  if (now - Math.max(seen.activeAt, run.since, nudgedAt ?? 0, launch.wokeAt ?? 0) <= patience) return undefined;
  // An agent that worked on for a good while after its nudge has stalled anew.
  if (nudgedAt === undefined || seen.activeAt > nudgedAt + patience) {
    const nudge = seen.interactive ? queued(run, { id: `nudge-${now}`, from: "crew", text: NUDGE }, now) : {};
    return { ...withLaunch(run, { nudgedAt: now }), ...nudge };
  }
  const reason = `the agent has stalled; look with \`crew attach ${run.ticket.identifier}\``;
  return { state: "needs-input", reason, attention: { cause: "stall" } };
}

function onWorking(situation: Situation): RunPatch | undefined {
  const { run, seen } = situation;
  if (run.state === "working") return overBudget(situation) ?? stalled(situation);
  // A person has typed in its terminal.
  const stirred = run.attention?.cause === "question" || (seen.activeAt ?? 0) > run.since;
  return stirred && run.attention?.cause !== "diverged" ? { state: "working", reason: "" } : undefined;
}

function onActivity(situation: Situation, activity: Activity): RunPatch | undefined {
  const { run, now, limits } = situation;
  if (activity.kind === "working") return onWorking(situation);
  if (!isMidTurn(run)) return undefined;
  switch (activity.kind) {
    case "finished":
      // An agent that is about to be sent a message has not finished.
      if (nextMessage(run) !== undefined) return undefined;
      return { ...withLaunch(run, { nudgedAt: undefined }), ...finished(run, activity.summary) };
    case "out-of-quota":
      return outOfQuota(situation, activity.resetsAt);
    case "errored":
      return { ...ending(run), ...failed(run, `the agent stopped on an error: ${activity.message}`, limits, now) };
    case "asking": {
      const { question, dialog } = activity;
      if (run.attention?.question === question && run.attention.dialog === dialog) return undefined;
      return asking(question, dialog, now);
    }
  }
}

/** Makes a run's state follow what its running agent is seen to do. */
export function supervise(run: Run, launch: Launch, seen: LaunchObservation, now: number, policy: Policy): Action[] {
  const situation = { run, launch, seen, now, limits: policy.config.orchestrator };
  const sessionId = seen.report?.sessionId ?? run.sessionId;
  const apply = (patch: RunPatch | undefined, actor: "crew" | "agent" | "person"): Action[] =>
    patch !== undefined || sessionId !== run.sessionId ? change({ ...patch, sessionId }, actor) : [];

  if (seen.progress.stage === "exited") return apply({ ...unread(situation), ...onExit(situation) }, "agent");
  if (seen.terminal === "closed") return apply({ ...unread(situation), ...onTerminalGone(situation) }, "person");
  if (seen.terminal === "lost") return apply({ ...unread(situation), ...onTerminalGone(situation) }, "crew");
  // Until a typed message is confirmed, the agent's signals may still be about the turn before it.
  if (seen.report === undefined || run.messages.some(({ state }) => state === "sent")) return [];
  return apply(onActivity(situation, seen.report.activity), "agent");
}
