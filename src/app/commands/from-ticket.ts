import type { ActionOf } from "../../domain/action.ts";
import { CrewError, explain } from "../../domain/errors.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { because } from "../../domain/reason.ts";
import { isIn, type Run } from "../../domain/run.ts";
import type { TicketCommand, TicketMessage } from "../../domain/tracker.ts";
import { post } from "../../engine/actions/report.ts";
import { RunHandle } from "../../engine/run-handle.ts";
import { queued } from "../../plan/changes.ts";
import { renderRefusal } from "../../text/comment.ts";
import type { Crew } from "../crew.ts";
import { noteCommand } from "./command.ts";
import { intentOf } from "./steer.ts";

/** The command's change to the record, or why there is none. */
function weigh(run: Run, { id, author, createdAt }: TicketMessage, command: TicketCommand): RunPatch | string {
  const { action, text } = command;
  const isVerdict = action !== "pause" && action !== "resume";
  try {
    const patch = intentOf({ ...command, ticket: run.name }, { id, from: author })(run, Date.now());
    // A comment can be read long after it was written, and must not speak for work that its author never saw.
    if (isVerdict && createdAt < run.state.since) return "the comment was written before this work was ready";
    return patch ?? (action === "pause" ? {} : "it is not paused or stopped");
  } catch (error) {
    if (!(error instanceof CrewError)) throw error;
    if (!isIn(run, "awaiting-approval")) return "it is not waiting for approval";
    return text === "" ? "no reason was given" : "the reason is too long";
  }
}

/**
 * Carries out a command from a comment. The pass that found it holds the run's lock, so the command and the note that
 * it was carried out are one write, and it takes effect once whatever crashes.
 */
export async function obey(crew: Crew, run: Run, { message, command }: ActionOf<"obey">): Promise<void> {
  const { attempt, ticket } = run;
  const handle = new RunHandle(crew, run.name, ticket);
  const { id, author } = message;
  const { action, text } = command;
  const verdict = weigh(run, message, command);
  const patch = typeof verdict === "string" ? {} : verdict;
  // No words are lost: "reject empty passwords too" may well have been meant for the agent.
  const isUnsent = text !== "" && patch.messages === undefined;
  const words = { id, from: author, text: action === "reject" ? message.text : text };
  const sent = isUnsent ? queued(run, words, Date.now()) : {};
  handle.update({ ...patch, ...sent, obeyed: [...(attempt.obeyed ?? []), id] }, "person");
  const about = { ticket: ticket.identifier, run: run.name, reason: because("obeyed", "") };
  noteCommand(crew.journal, action, { via: "ticket", name: author }, about);
  if (typeof verdict !== "string") return;
  const refusal = renderRefusal(run, action === "overrule" ? "approve" : action, verdict);
  const body = isUnsent ? `${refusal}\n\nThe comment goes to the agent as a message.` : refusal;
  handle.event("run.warning", `${author} asked for ${action} on the ticket, but ${verdict}`);
  await post(handle, { key: `refused-${id}`, body }).catch((error: unknown) => handle.warn(explain(error)));
}
