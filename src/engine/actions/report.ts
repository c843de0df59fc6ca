import type { ActionOf } from "../../domain/action.ts";
import type { Reported } from "../../domain/attempt.ts";
import { CrewError } from "../../domain/errors.ts";
import { holdsSlot, isIn, type Run } from "../../domain/run.ts";
import { shownState } from "../../domain/state.ts";
import type { Claimant, Post } from "../../domain/tracker.ts";
import { isSettled, questionKey } from "../../plan/reflect.ts";
import { mayMove } from "../../plan/standing.ts";
import { claimantId } from "../../store/claimant.ts";
import { renderAnswer, renderComment, renderHold, renderQuestion } from "../../text/comment.ts";
import type { Crew } from "../crew.ts";
import { terminalLabel } from "../launch/open.ts";
import { listTerminals } from "../observe/host.ts";
import type { RunHandle } from "../run-handle.ts";

function reported(handle: RunHandle, changes: Reported): void {
  handle.update({ reported: { ...handle.attempt.reported, ...changes } });
}

export async function claimantOf(crew: Crew): Promise<Claimant> {
  return { id: await claimantId(crew.stateDir), name: crew.machine };
}

export async function commentOn(crew: Crew, run: Run): Promise<void> {
  if (run.attempt.claim === undefined) return;
  const body = crew.redact(renderComment(run, crew.machine));
  const [tracker, claimant] = await Promise.all([crew.tracker(), claimantOf(crew)]);
  await tracker.comment(run.ticket, {
    claim: run.attempt.claim,
    claimant,
    body,
    settled: isSettled(run),
    over: isIn(run, "done"),
    idle: !holdsSlot(run),
  });
}

export async function comment(handle: RunHandle): Promise<void> {
  const { crew, run } = handle;
  await commentOn(crew, run);
  reported(handle, { comment: renderComment(run, crew.machine), settled: isSettled(run) });
  handle.event("ticket.commented", `the comment says ${shownState(run.state)}`, { routine: true });
}

export async function post({ crew, ticket }: RunHandle, { body, ...rest }: Post): Promise<void> {
  await (await crew.tracker()).post(ticket, { ...rest, body: crew.redact(body) });
}

export async function postQuestion(handle: RunHandle): Promise<void> {
  const key = questionKey(handle.run);
  await post(handle, { key, body: renderQuestion(handle.run, handle.crew.machine), mentions: true });
  reported(handle, { question: key });
  handle.event("ticket.commented", "posted the question", { routine: true });
}

export async function postAnswer(handle: RunHandle): Promise<void> {
  const { answer } = handle.attempt;
  if (answer === undefined) return;
  await post(handle, { key: answer.key, body: renderAnswer(answer.text) });
  reported(handle, { answer: answer.key });
  handle.event("ticket.commented", "posted the answer", { routine: true });
}

export async function move(handle: RunHandle, { status }: ActionOf<"move">): Promise<void> {
  const tracker = await handle.crew.tracker();
  const ticket = await tracker.read(handle.run.ticket);
  if (ticket?.problem !== undefined && ticket.status === "other")
    throw new CrewError(ticket.problem, { kind: "input" });
  const moved = ticket !== undefined && mayMove(handle.run, ticket, status) && (await tracker.move(ticket, status));
  reported(handle, { status, movedAt: Date.now() });
  const name = tracker.statusName(status);
  if (moved) handle.event("ticket.moved", `moved to ${name}`, { routine: true, payload: { status } });
}

/** An integration can close a ticket before crew has seen its pull request merged, and only merged work has shipped. */
export async function noteMerge(handle: RunHandle): Promise<void> {
  const { pullRequest, merged } = handle.checkout.delivery;
  if (pullRequest === undefined || merged) return;
  const seen = await (await handle.crew.forge()).follow([pullRequest]).catch(() => undefined);
  if (seen?.get(pullRequest.url)?.state === "merged") handle.update({ merged: true });
}

export async function link(handle: RunHandle): Promise<void> {
  const { ticket } = handle.run;
  const { pullRequest } = handle.checkout.delivery;
  if (pullRequest === undefined) return;
  await (await handle.crew.tracker()).link(ticket, {
    url: pullRequest.url,
    title: `Pull request #${pullRequest.number}`,
  });
  reported(handle, { link: pullRequest.url });
}

export async function noteHold(handle: RunHandle, { reason }: ActionOf<"note-hold">): Promise<void> {
  const { crew, ticket } = handle;
  await (await crew.tracker()).noteHold(ticket, reason === undefined ? undefined : renderHold(reason));
  crew.queue.noteHold(ticket, reason);
  if (reason !== undefined) handle.event("ticket.held", `held: ${reason}`, { severity: "warning", routine: true });
}

export async function label(handle: RunHandle): Promise<void> {
  const shown = terminalLabel(handle.crew, handle.run);
  await (await handle.site()).terminal.label(handle.name, shown);
  reported(handle, { label: shown.state });
}

export async function reopenWindow(handle: RunHandle): Promise<void> {
  const site = await handle.site();
  await site.terminal.reopenWindow?.(handle.name, terminalLabel(handle.crew, handle.run));
  // A new revision is observed afresh, and must not be shown the listing in which the window was lost.
  await listTerminals(site, Date.now() + 1);
  handle.update({});
}
