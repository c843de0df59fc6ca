import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { CrewError, explain } from "../../domain/errors.ts";
import type { Crew } from "../../engine/crew.ts";
import { Loop } from "../../engine/loop.ts";
import { draftTicket, fileTicket } from "../../engine/new-ticket.ts";
import { startNow, whyFiledTicketWaits } from "../../engine/start-ticket.ts";
import { ask, requireRun } from "../../engine/steer.ts";
import { viewRun } from "../../engine/view.ts";
import * as intents from "../../plan/intents.ts";
import { runName } from "../../plan/plan.ts";
import { plainReason } from "./cards.ts";
import type { Outcome, RunRequest } from "./protocol.ts";

/** An install can take minutes. Past this the work goes on, and the board shows how it goes. */
const PATIENCE_MS = 3000;

const runRequest: z.ZodType<RunRequest> = z.discriminatedUnion("action", [
  z.object({ action: z.enum(["pause", "resume", "cleanup"]) }),
  z.object({ action: z.enum(["approve", "overrule"]), commit: z.string() }),
  z.object({ action: z.enum(["send", "reject"]), text: z.string() }),
]);

const task = z.object({
  text: z.string(),
  repository: z.string().optional(),
  agent: z.string().optional(),
  reviewer: z.string().optional(),
  rounds: z.number().optional(),
  design: z.boolean().optional(),
});

export function parsed<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  throw new CrewError(`The request is not as expected: ${z.prettifyError(result.error)}`, { kind: "input" });
}

function intentOf(request: RunRequest, message: { id: string; from: string }): intents.Intent {
  if ("commit" in request) return (request.action === "approve" ? intents.approve : intents.overrule)(request.commit);
  if ("text" in request) {
    return (request.action === "send" ? intents.send : intents.reject)({ ...message, text: request.text });
  }
  return { pause: intents.pause, resume: intents.resume, cleanup: intents.cleanUp }[request.action];
}

/** Waits a little for work that goes on either way. Gives why it failed, if it has by then. */
function failureSoon(crew: Crew, work: Promise<unknown>): Promise<string | undefined> {
  const failure = work.then(
    () => undefined,
    (error: unknown) => {
      crew.log.warn(explain(error));
      return explain(error);
    },
  );
  return Promise.race([failure, sleep(PATIENCE_MS, undefined, { ref: false })]);
}

export async function steerRun(crew: Crew, identifier: string, body: unknown): Promise<Outcome> {
  const request = parsed(runRequest, body);
  const target = requireRun(crew, identifier);
  const id = randomUUID();
  await ask(crew, target, intentOf(request, { id, from: crew.machine }));
  const passing = new Loop(crew, { only: { name: target.name } }).run().then(({ failures: [setback] }) => {
    if (setback) throw new CrewError(`${setback.identifier}: ${setback.action} failed: ${setback.reason}`);
  });
  const failure = await failureSoon(crew, passing);
  if (failure !== undefined) return { message: failure, failed: true };

  const run = crew.runs.get(target.name);
  if (run === undefined) return { message: `${target.ticket.identifier} is cleaned up.` };
  const { ticket, state, cleanup, messages } = run;
  const reason = plainReason(viewRun(run));
  const delivery = request.action === "send" ? messages.find((message) => message.id === id)?.state : undefined;
  if (delivery === "delivered") return { message: "Delivered." };
  if (delivery === "undelivered")
    return { message: "The agent did not confirm the message. It is kept.", failed: true };
  if (delivery !== undefined) return { message: "Queued. The agent gets it as soon as it can take one." };
  const message = `${ticket.identifier} is ${state}${reason === "" ? "." : `: ${reason}`}`;
  return { message, failed: state === "failed" || cleanup === "blocked" };
}

/** Once the ticket is filed this does not throw, so that nobody files it twice. */
export async function fileAndStart(crew: Crew, body: unknown): Promise<Outcome> {
  const ticket = await fileTicket(crew, draftTicket(parsed(task, body), crew.config));
  const waits = whyFiledTicketWaits(crew);
  if (waits !== undefined) return { message: `Filed ${ticket.identifier}. ${waits}` };
  const name = runName(ticket.identifier);
  const failure = await failureSoon(crew, startNow(crew, ticket, name));
  const message = `Filed ${ticket.identifier}.${failure === undefined ? "" : ` ${failure}`}`;
  return { message, failed: failure !== undefined, run: crew.runs.get(name)?.name };
}
