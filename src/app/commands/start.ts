import { badInput, explain } from "../../domain/errors.ts";
import { because } from "../../domain/reason.ts";
import { isIn, runName } from "../../domain/run.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { record } from "../../engine/crew.ts";
import { Loop, problemsOf } from "../../engine/loop.ts";
import { ON_HOLD } from "../../plan/slots.ts";
import { describePlan } from "../../text/dry-run.ts";
import type { Crew } from "../crew.ts";
import { draftTicket } from "../new-ticket.ts";
import type { Outcome, Request, Task } from "./command.ts";
import { passOver, standing, steer } from "./steer.ts";

async function requireTicket(crew: Crew, identifier: string): Promise<Ticket> {
  const ticket = await (await crew.tracker()).get(identifier);
  if (ticket === undefined) {
    throw badInput(`There is no ticket ${identifier}`, "Check the identifier.");
  }
  if (ticket.status !== "terminal") return ticket;
  throw badInput(`${ticket.identifier} is ${ticket.statusName}`, "Move it back to the todo status first.");
}

async function startTicket(crew: Crew, ticket: Ticket, request: Request): Promise<Outcome> {
  const { identifier } = ticket;
  const earlier = crew.runs.list().runs.find((run) => run.ticket.id === ticket.id);
  if (earlier && isIn(earlier, "paused", "failed")) {
    const startsAfresh = earlier.attempt.started ? ticket.status === "todo" : isIn(earlier, "failed");
    if (!startsAfresh) return steer(crew, { action: "resume", ticket: earlier.name }, request);
  }
  const only = { name: earlier?.name ?? runName(identifier), ticket };
  if (request.dryRun) {
    const { plan, problems } = await new Loop(crew, { only, perform: [] }).run();
    return { reason: because("dry-run", describePlan(plan, problems)) };
  }
  const pass = await passOver(crew, only, request);
  const run = crew.runs.get(only.name);
  const about = { ticket: identifier, run: run?.name };
  const wait = pass?.plan.waits[0]?.reason;
  if (run && !wait) return { ...about, ...standing(run, pass), failed: isIn(run, "failed", "paused") };
  if (pass === undefined) return { ...about, reason: because("starting", `${identifier} is being started.`) };
  const why = `${identifier} did not start: ${wait?.message ?? problemsOf(pass).join("; ")}`;
  return { ...about, reason: because("not-started", why, ...(wait?.remedies ?? [])), failed: true };
}

/** Starts one ticket, whatever its label and the cap. */
export async function start(crew: Crew, identifier: string, request: Request): Promise<Outcome> {
  return startTicket(crew, await requireTicket(crew, identifier), request);
}

/** Once the ticket is filed this does not reject, so that nobody files it twice. */
export async function fileAndStart(crew: Crew, task: Task, request: Request): Promise<Outcome> {
  const draft = draftTicket(task, crew.config);
  const held = crew.queue.launchesHeld();
  if (request.dryRun) {
    const what = `Would file${held ? "" : " and start"} "${draft.title}", labelled ${draft.labels.join(", ")}`;
    return { reason: because("dry-run", `${what}:\n\n${draft.description}`) };
  }
  const filed = await (await crew.tracker()).create(draft);
  const { identifier: ticket, url } = filed;
  await request.keep?.({ ticket, reason: because("filed", `Filed ${ticket}.`) });
  record(crew, { type: "ticket.created", severity: "info", actor: "person", ticket, summary: `filed ${url}` });
  const outcome: Outcome = held
    ? { reason: { ...ON_HOLD, message: `It waits, because ${ON_HOLD.message}.` } }
    : await startTicket(crew, filed, request).catch((error: unknown) => ({
        reason: because("not-started", explain(error)),
        failed: true,
      }));
  return { ...outcome, ticket, reason: { ...outcome.reason, message: `Filed ${ticket}. ${outcome.reason.message}` } };
}
