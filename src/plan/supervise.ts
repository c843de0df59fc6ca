import type { Action } from "../domain/action.ts";
import type { Activity } from "../domain/agent.ts";
import type { Message } from "../domain/attempt.ts";
import type { Actor } from "../domain/event.ts";
import type { RunPatch } from "../domain/patch.ts";
import { because } from "../domain/reason.ts";
import { causeOf, isIn, type Run, workedMs } from "../domain/run.ts";
import { tokensUsed } from "../domain/usage.ts";
import { withAnswer } from "./answers.ts";
import { change, ending, queued, withLaunch, withMessages, withSummary } from "./changes.ts";
import { exitedWith } from "./last-words.ts";
import { failed, type LaunchSituation, wasKilled } from "./launching.ts";
import { isAwaitingConfirmation, nextMessage } from "./messages.ts";
import { ask, beginTurn, check, pause, relaunch, waitForQuota } from "./transitions.ts";

const INTERRUPTED = 130;
const PROMPT_PATIENCE_MS = 120_000;
/** Only an answer is longer. */
const MAX_SUMMARY = 32_000;
const NUDGE =
  "You have shown no progress for a while. If a command is stuck, stop it and carry on. " +
  "If you cannot go on without an answer, ask on a line starting with QUESTION:";

/** Whether the run is waiting on its agent's turn, so that what the agent does next decides its state. */
function isMidTurn(run: Run): boolean {
  return isIn(run, "working") || causeOf(run) === "question" || causeOf(run) === "stall";
}

function finished(run: Run, summary: string): RunPatch {
  const words = { ...withSummary(run, summary.slice(0, MAX_SUMMARY)), ...withAnswer(run, summary) };
  return { ...check(), ...words, retries: 0, inspection: undefined };
}

function outOfQuota({ run, launch, world }: LaunchSituation, resetsAt: number | undefined): RunPatch {
  return { ...ending(run), ...waitForQuota(run, run.attempt.agent, { resetsAt, launchedAt: launch.at }, world.now) };
}

function asking(run: Run, question: string | undefined, dialog: boolean): RunPatch {
  const reason = because("question", "the agent has a question", dialog ? "attach" : "answer");
  return ask(run, { cause: "question", question, dialog }, reason, { isNew: true });
}

/** An agent that ends with no sign of having read its prompt is owed the messages that were in it. */
function unread({ run, launch, seen }: LaunchSituation): RunPatch {
  if (!seen.interactive || run.attempt.sessionId === undefined || seen.report === undefined) return {};
  if (seen.report.activeAt !== undefined) return {};
  return withMessages(run, (message) => message.launch === launch.sequence && { state: "queued", launch: undefined });
}

/** The messages in a launch's prompt are delivered once the agent gives its first sign, however late. */
function confirmPrompt({ run, launch, seen, world: { now }, alarm }: LaunchSituation): RunPatch | undefined {
  const isOpen = ({ launch: carriedBy, state }: Message): boolean =>
    carriedBy === launch.sequence && state !== "delivered";
  const open = run.attempt.messages.filter(isOpen);
  if (open.length === 0 || seen.report === undefined) return undefined;
  const mark = (state: Message["state"]): RunPatch =>
    withMessages(run, (message) => isOpen(message) && { state, at: now });
  if (seen.report.activeAt !== undefined) return mark("delivered");
  const isAwaited = open.some(({ state }) => state === "sent") && seen.report.activity.kind === "working";
  return isAwaited && alarm.hasCome((launch.startedAt ?? launch.at) + PROMPT_PATIENCE_MS)
    ? mark("undelivered")
    : undefined;
}

function onExit(situation: LaunchSituation): RunPatch {
  const { run, seen } = situation;
  const { exitCode } = seen.progress;
  const activity = seen.report?.activity;
  const over = ending(run, exitCode);
  if (!isMidTurn(run)) return over;
  if (activity?.kind === "out-of-quota") return outOfQuota(situation, activity.resetsAt);
  if (activity?.kind === "finished") return { ...over, ...finished(run, activity.summary) };
  if (exitCode === 0 && !seen.interactive) {
    // The halt that follows adds a plain agent's own words, once it has masked them.
    if (activity?.kind !== "asking") return { ...over, ...finished(run, "") };
    return { ...over, ...asking(run, activity.question || undefined, false), retries: 0 };
  }
  if (exitCode === 0 || exitCode === INTERRUPTED)
    return { ...pause(run, "agent-closed", "the agent was closed"), ...over };
  return failed(situation, exitedWith(exitCode ?? 1), exitCode);
}

function onTerminalGone(situation: LaunchSituation): RunPatch {
  const { run, seen } = situation;
  const activity = seen.report?.activity;
  if (!isMidTurn(run)) return ending(run);
  if (activity?.kind === "finished") return { ...ending(run), ...finished(run, activity.summary) };
  if (seen.terminal === "closed") return pause(run, "terminal-closed", "its terminal was closed");
  if (wasKilled(situation)) return failed(situation, "the agent was killed");
  return { ...ending(run), ...relaunch(because("resuming", "resuming after its terminal was lost")) };
}

function overBudget({ run, world: { now }, policy, alarm }: LaunchSituation): RunPatch | undefined {
  const { minutes, tokens } = policy.config.orchestrator.budget;
  const from = run.budgetFrom ?? { ms: 0, tokens: 0 };
  if (minutes !== undefined && alarm.hasCome(now + minutes * 60_000 - (workedMs(run, now) - from.ms))) {
    return pause(run, "budget", `it used its budget of ${minutes} min`);
  }
  const isSpent = tokens !== undefined && tokensUsed(run.usage) - from.tokens > tokens;
  return isSpent ? pause(run, "budget", `it used its budget of ${tokens} tokens`) : undefined;
}

function stalled({ run, launch, seen, world: { now }, policy, alarm }: LaunchSituation): RunPatch | undefined {
  if (seen.activeAt === undefined) return undefined;
  const patience = policy.config.orchestrator.stallMinutes * 60_000;
  const { nudgedAt, wokeAt = 0 } = launch;
  if (!alarm.hasCome(Math.max(seen.activeAt, run.state.since, nudgedAt ?? 0, wokeAt) + patience)) return undefined;
  // An agent that worked on for a good while after its nudge has stalled anew.
  if (nudgedAt === undefined || seen.activeAt > nudgedAt + patience) {
    const nudge = seen.interactive ? queued(run, { id: `nudge-${now}`, from: "crew", text: NUDGE }, now) : {};
    return { ...withLaunch(run, { nudgedAt: now }), ...nudge };
  }
  return ask(run, { cause: "stall" }, because("stalled", "the agent has stalled", "attach", "pause"));
}

function onWorking(situation: LaunchSituation): RunPatch | undefined {
  const { run, seen } = situation;
  if (isIn(run, "working")) return overBudget(situation) ?? stalled(situation);
  const hasBeenTypedTo = causeOf(run) === "question" || (seen.activeAt ?? 0) > run.state.since;
  return hasBeenTypedTo && causeOf(run) !== "diverged" ? beginTurn() : undefined;
}

function onActivity(situation: LaunchSituation, activity: Activity): RunPatch | undefined {
  const { run } = situation;
  const { state } = run;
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
      if (activity.hasOldLogin)
        return { ...ending(run), ...relaunch(because("resuming", "resuming with its renewed login")) };
      return failed(situation, `the agent stopped on an error: ${activity.message}`);
    case "asking": {
      const { question, dialog } = activity;
      const isKnown = state.name === "needs-input" && state.question === question && state.dialog === dialog;
      return isKnown ? undefined : asking(run, question, dialog);
    }
  }
}

/** Makes a run's state follow what its running agent is seen to do. */
export function supervise(situation: LaunchSituation): Action[] {
  const { run, seen } = situation;
  const sessionId = seen.report?.sessionId ?? run.attempt.sessionId;
  const apply = (patch: RunPatch | undefined, actor: Actor): Action[] =>
    patch !== undefined || sessionId !== run.attempt.sessionId ? change({ ...patch, sessionId }, actor) : [];

  const confirmed = confirmPrompt(situation);
  if (confirmed !== undefined) return apply(confirmed, "agent");
  if (seen.progress.stage === "exited") return apply({ ...unread(situation), ...onExit(situation) }, "agent");
  if (seen.terminal === "closed") return apply({ ...unread(situation), ...onTerminalGone(situation) }, "person");
  if (seen.terminal === "lost") return apply({ ...unread(situation), ...onTerminalGone(situation) }, "crew");
  // Until a typed message is confirmed, the agent's signals may still be about the turn before it.
  if (seen.report === undefined || isAwaitingConfirmation(run)) return [];
  return apply(onActivity(situation, seen.report.activity), "agent");
}
