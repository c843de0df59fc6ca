import { CrewError } from "../domain/errors.ts";
import type { Actor, CrewEvent, EventType, Severity } from "../domain/event.ts";
import { needsPerson, patched, type Run, type RunPatch } from "../domain/run.ts";
import type { Site } from "../domain/site.ts";
import type { TicketRef } from "../domain/ticket.ts";
import { type Crew, record } from "./crew.ts";

interface EventOptions extends Pick<CrewEvent, "payload"> {
  severity?: Severity;
  actor?: Actor;
  routine?: boolean;
}

/** One ticket's run, for as long as its lock is held. Every change is stored, then journalled. */
export class RunHandle {
  readonly crew: Crew;
  readonly name: string;
  readonly ticket: TicketRef;
  /** Undefined for a ticket that has no run. */
  stored: Run | undefined;

  constructor(crew: Crew, name: string, ticket: TicketRef) {
    this.crew = crew;
    this.name = name;
    this.ticket = ticket;
    this.stored = crew.runs.get(name);
  }

  get run(): Run {
    if (this.stored === undefined) throw new CrewError(`${this.ticket.identifier} no longer has a run`);
    return this.stored;
  }

  site(): Promise<Site> {
    return this.crew.site(this.run.host);
  }

  event(type: EventType, summary: string, options: EventOptions = {}): void {
    const { severity = "info", actor = "crew", payload, routine } = options;
    const about = { ticket: this.ticket.identifier, run: this.name };
    record(this.crew, { type, severity, actor, ...about, summary, payload }, { routine });
  }

  update(patch: RunPatch, actor: Actor = "crew"): void {
    this.save(patched(this.run, patch, Date.now()), actor);
  }

  save(next: Run, actor: Actor = "crew"): void {
    const previous = this.stored;
    const { redact, runs } = this.crew;
    this.stored = runs.save({ ...next, reason: redact(next.reason), summary: next.summary && redact(next.summary) });
    if (next.state !== previous?.state || next.reason !== previous.reason) this.journalState(next, actor);
    for (const { id, from, state, text } of next.messages) {
      if (previous?.messages.find((message) => message.id === id)?.state === state) continue;
      this.event(`message.${state}`, `message from ${from} ${state}`, {
        actor: state === "queued" ? actor : "crew",
        severity: state === "undelivered" ? "warning" : "info",
        payload: state === "sent" ? { id, prompt: text } : { id },
        routine: state === "sent" || (from === "crew" && state !== "undelivered"),
      });
    }
  }

  private journalState(run: Run, actor: Actor): void {
    const { state, reason, attention } = run;
    const words = attention?.question ?? reason;
    const severity = state === "failed" ? "error" : needsPerson(run) || state === "waiting" ? "warning" : "info";
    // A more telling line follows these at once.
    const routine = (words === "" && (state === "preparing" || state === "verifying")) || run.cleanup === "requested";
    this.event("run.state", words === "" ? state : `${state}: ${words}`, {
      actor,
      severity,
      routine,
      payload: { state },
    });
  }
}
