import type { Attempt } from "../domain/attempt.ts";
import type { Checkout } from "../domain/checkout.ts";
import { CrewError } from "../domain/errors.ts";
import type { Actor, CrewEvent, EventType, Severity } from "../domain/event.ts";
import { patched, type RunPatch } from "../domain/patch.ts";
import { checkoutOf, isIn, needsPerson, questionOf, type Run, worktreeOf } from "../domain/run.ts";
import type { Site } from "../domain/site.ts";
import { shownState } from "../domain/state.ts";
import type { TicketRef } from "../domain/ticket.ts";
import { inWorktree, type Workspace } from "../jobs/workspace.ts";
import { isAllowed } from "../plan/transitions.ts";
import { withCommands } from "../text/remedies.ts";
import { type Crew, record } from "./crew.ts";

interface EventOptions extends Pick<CrewEvent, "payload"> {
  severity?: Severity;
  actor?: Actor;
  routine?: boolean;
}

function stateLine(run: Run): string {
  const words = questionOf(run) ?? withCommands(run.state.reason, run.ticket.identifier);
  return words === "" ? shownState(run.state) : `${shownState(run.state)}: ${words}`;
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

  get attempt(): Attempt {
    return this.run.attempt;
  }

  get checkout(): Checkout {
    return checkoutOf(this.run);
  }

  site(): Promise<Site> {
    return this.crew.site(this.run.host);
  }

  /** The run's own worktree, or another that is made for it. */
  async workspace(worktree = worktreeOf(this.run), hosts = this.attempt.allowedHosts): Promise<Workspace> {
    const { name, ticket, ports } = this.run;
    const { base } = this.checkout;
    const owner = { run: name, ticket: ticket.identifier, hosts, ports };
    const workspace = inWorktree(await this.site(), worktree, owner, base && { base, config: this.crew.config });
    return {
      ...workspace,
      services: this.checkout.base?.settings.services,
      isAgentOpen: this.attempt.launch?.phase === "running",
    };
  }

  event(type: EventType, summary: string, options: EventOptions = {}): void {
    const { severity = "info", actor = "crew", payload, routine } = options;
    const about = { ticket: this.ticket.identifier, run: this.name };
    record(this.crew, { type, severity, actor, ...about, summary, payload }, { routine });
  }

  warn(...warnings: readonly string[]): void {
    for (const warning of warnings) this.event("run.warning", warning, { severity: "warning" });
  }

  update(patch: RunPatch, actor: Actor = "crew"): void {
    const { run } = this;
    const { transition } = patch;
    if (transition && !isAllowed(run, transition))
      throw new Error(`${transition.name} does not lead from ${run.state.name}`);
    this.save(patched(run, patch, Date.now()), actor, transition?.name);
  }

  save(next: Run, actor: Actor = "crew", transition?: string): void {
    const previous = this.stored;
    const { redact, runs } = this.crew;
    const { state, attempt } = next;
    const answer = attempt.answer && { ...attempt.answer, text: redact(attempt.answer.text) };
    const masked = ({ delivery, ...checkout }: Checkout): Checkout => {
      const description = delivery.description && redact(delivery.description);
      const replies = delivery.replies?.map((reply) => ({ ...reply, answer: reply.answer && redact(reply.answer) }));
      return { ...checkout, delivery: { ...delivery, description, replies } };
    };
    const [first, ...others] = next.checkouts;
    const run = runs.save({
      ...next,
      state: { ...state, reason: { ...state.reason, message: redact(state.reason.message) } },
      attempt: { ...attempt, summary: attempt.summary && redact(attempt.summary), answer },
      checkouts: [masked(first), ...others.map(masked)],
    });
    this.stored = run;
    if (previous === undefined || stateLine(run) !== stateLine(previous)) this.journalState(run, actor, transition);
    for (const { id, from, state, text } of attempt.messages) {
      if (previous?.attempt.messages.find((message) => message.id === id)?.state === state) continue;
      this.event(`message.${state}`, `message from ${from} ${state}`, {
        actor: state === "queued" ? actor : "crew",
        severity: state === "undelivered" ? "warning" : "info",
        payload: state === "sent" ? { id, prompt: text } : { id },
        routine: state === "sent" || (from === "crew" && state !== "undelivered"),
      });
    }
  }

  private journalState(run: Run, actor: Actor, transition: string | undefined): void {
    const { state } = run;
    const severity = isIn(run, "failed") ? "error" : needsPerson(run) || isIn(run, "waiting") ? "warning" : "info";
    // A more telling line follows these at once.
    const routine = (state.reason.message === "" && isIn(run, "preparing", "verifying")) || isIn(run, "cleaning-up");
    const payload = { state: shownState(state), code: state.reason.code, transition };
    this.event("run.state", stateLine(run), { actor, severity, routine, payload });
  }
}
