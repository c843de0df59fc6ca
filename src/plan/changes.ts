// Changes to a run that leave its state as it is.
import type { Action } from "../domain/action.ts";
import type { Launch, Message } from "../domain/attempt.ts";
import { splitDescription } from "../domain/description.ts";
import type { Actor } from "../domain/event.ts";
import type { RunPatch } from "../domain/patch.ts";
import { because } from "../domain/reason.ts";
import type { Round } from "../domain/round.ts";
import { isLaunched, lastRound, type Run } from "../domain/run.ts";
import { withAnswers } from "./replies.ts";

export function change(patch: RunPatch | undefined, actor?: Actor): Action[] {
  return patch === undefined ? [] : [{ type: "change", patch, actor }];
}

export function withLaunch({ attempt: { launch } }: Run, changes: Partial<Launch>): RunPatch {
  return launch === undefined ? {} : { launch: { ...launch, ...changes } };
}

/** Marks the launch as over; a `halt` follows. */
export function ending(run: Run, exitCode?: number): RunPatch {
  return isLaunched(run) ? withLaunch(run, { phase: "ending", exitCode }) : {};
}

/** `changeOf` gives nothing for a message that stays as it is. */
export function withMessages(run: Run, changeOf: (message: Message) => Partial<Message> | false): RunPatch {
  return { messages: run.attempt.messages.map((message) => ({ ...message, ...changeOf(message) })) };
}

export function queued({ attempt }: Run, message: Pick<Message, "id" | "from" | "text">, now: number): RunPatch {
  return { messages: [...attempt.messages, { ...message, state: "queued", at: now }] };
}

export function sendBack(run: Run, why: string, text: string, now: number): RunPatch {
  return { reason: because("sent-back", why), ...queued(run, { id: `back-${run.revision}`, from: "crew", text }, now) };
}

export function withLastRound(run: Run, changes: Partial<Round>): RunPatch {
  return {
    rounds: run.attempt.checking.rounds.map((round) => (round === lastRound(run) ? { ...round, ...changes } : round)),
  };
}

const MAX_DESCRIPTION = 16_000;
const LATER = "\n\nIts latest turn:\n\n";

/**
 * Once work has been sent back, the agent speaks only of the fix, so its account of the change itself is kept. What it
 * says to reviewers goes to them instead. `endOf` picks its closing words from output that holds more.
 */
export function withSummary(run: Run, output: string, endOf = (text: string): string => text): RunPatch {
  const { summary, checking } = run.attempt;
  const { description, rest } = splitDescription(output);
  const described = description === undefined ? {} : { description: description.slice(0, MAX_DESCRIPTION) };
  const answers = withAnswers(run, rest, endOf(rest));
  const words = endOf(rest || (description ?? ""));
  if (answers || words === "") return { ...described, ...answers };
  const isFollowUp = checking.rounds.length > 0 || checking.reminders > 0;
  return { ...described, summary: summary && isFollowUp ? `${summary.split(LATER)[0]}${LATER}${words}` : words };
}
