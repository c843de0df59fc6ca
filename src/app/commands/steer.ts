import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Policy } from "../../domain/action.ts";
import { explain } from "../../domain/errors.ts";
import { because, type Reason } from "../../domain/reason.ts";
import { checkoutOf, isIn, type Run } from "../../domain/run.ts";
import { type StateName, shownState } from "../../domain/state.ts";
import { Loop, type Pass, problemsOf } from "../../engine/loop.ts";
import { RunHandle } from "../../engine/run-handle.ts";
import { withLock } from "../../os/lock.ts";
import { approve, cleanUp, type Intent, overrule, pause, reject, resume, send } from "../../plan/intents.ts";
import { caveatsOf } from "../../text/caveats.ts";
import { describePatch } from "../../text/dry-run.ts";
import type { Crew } from "../crew.ts";
import { latest, requireRun } from "../runs.ts";
import type { Outcome, Request, RunCommand } from "./command.ts";

/** Where a run must end up for the command to have worked. Work that was stopped short has its checks still to come. */
const HOPED_FOR: Partial<Record<RunCommand["action"], StateName[]>> = {
  approve: ["in-review"],
  overrule: ["in-review", "awaiting-approval", "verifying", "waiting"],
};

/** Records what a person wants. */
export function ask(crew: Crew, run: Run, intent: Intent): Promise<void> {
  return withLock(crew.runs.lockPath(run.name), () => {
    const handle = new RunHandle(crew, run.name, run.ticket);
    const patch = intent(handle.run, Date.now());
    if (patch !== undefined) handle.update(patch, "person");
  });
}

/** Passes over one run until nothing more can be done for it now. Undefined when that outlasts the patience. */
export function passOver(crew: Crew, only: Policy["only"], { patienceMs }: Request): Promise<Pass | undefined> {
  const passing = new Loop(crew, { only }).run();
  if (patienceMs === undefined) return passing;
  passing.catch((error: unknown) => crew.log.warn(explain(error)));
  return Promise.race([passing, sleep(patienceMs, undefined, { ref: false })]);
}

function waitOf(run: Run, pass: Pass | undefined): Reason | undefined {
  return pass?.plan.waits.find(({ ticket }) => ticket.id === run.ticket.id)?.reason;
}

/** Where the run stands. */
export function standing(run: Run, pass: Pass | undefined): Outcome {
  const { code, message, remedies } = waitOf(run, pass) ?? run.state.reason;
  const ticket = run.ticket.identifier;
  const words = `${ticket} is ${shownState(run.state)}${message === "" ? "." : `: ${message}`}`;
  const unfinished = pass !== undefined && (isIn(run, "cleaning-up") || run.attempt.launch?.phase === "ending");
  const { removal } = checkoutOf(run);
  const saved = isIn(run, "done") && removal && removal.saved.length + removal.keptFiles.length > 0;
  const rescue = saved ? [`\`crew rescue restore ${ticket}\` brings back all that was saved.`] : [];
  return {
    reason: isIn(run, "working") ? because(code, words, "attach") : { code, message: words, remedies },
    notes: [...caveatsOf(run), ...(pass ? problemsOf(pass) : []), ...rescue],
    failed: unfinished || isIn(run, "failed"),
  };
}

function fateOfMessage(run: Run, id: string, pass: Pass | undefined): Outcome {
  const { state, attempt, ticket } = run;
  const fate = attempt.messages.find((message) => message.id === id)?.state;
  if (fate === "delivered") return { reason: because("delivered", "Delivered.") };
  if (fate === "sent") return { reason: because("sent", "Sent. The agent is starting, and has yet to confirm it.") };
  if (fate === "undelivered") {
    const words = `The agent of ${ticket.identifier} did not confirm the message, which is kept.`;
    return { reason: because("undelivered", words, "attach"), failed: true };
  }
  const obstacle =
    waitOf(run, pass) ??
    (state.name === "needs-input" && state.dialog
      ? because("dialog", "the agent is showing a question, which only its terminal can answer", "attach")
      : isIn(run, "paused")
        ? because("paused", "the run is paused", "resume")
        : because("busy", isIn(run, "working") ? "the agent cannot take one just now" : `the run is ${state.name}`));
  return { reason: { ...obstacle, message: `Queued: ${obstacle.message}. A later pass delivers it.` } };
}

export function intentOf(command: RunCommand, message: { id: string; from: string }): Intent {
  const { action } = command;
  if (action === "approve" || action === "overrule") return { approve, overrule }[action](command.commit);
  if (action === "send" || action === "reject") return { send, reject }[action]({ ...message, text: command.text });
  return { pause, resume, cleanup: cleanUp }[action];
}

export async function steer(crew: Crew, command: RunCommand, request: Request): Promise<Outcome> {
  const target = requireRun(crew, command.ticket);
  const about = { ticket: target.ticket.identifier, run: target.name };
  const id = request.key || randomUUID();
  const intent = intentOf(command, { id, from: request.actor.name });
  if (request.dryRun) {
    const patch = intent(target, Date.now());
    const words = patch ? `would ${describePatch(patch)}` : `is ${shownState(target.state)}; nothing would change.`;
    return { ...about, reason: because("dry-run", `${about.ticket} ${words}`) };
  }
  await ask(crew, target, intent);
  const pass = await passOver(crew, { name: target.name }, request);
  const run = latest(crew, target);
  if (command.action === "send") return { ...about, ...fateOfMessage(run, id, pass) };
  const outcome = standing(run, pass);
  const fellShort = pass !== undefined && HOPED_FOR[command.action]?.includes(run.state.name) === false;
  return { ...about, ...outcome, failed: outcome.failed || fellShort };
}
