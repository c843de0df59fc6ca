import { backoffMs } from "../../domain/backoff.ts";
import type { Run } from "../../domain/run.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Followed, Reach, TicketMessage, Tracker } from "../../domain/tracker.ts";
import type { SourceObservation } from "../../domain/world.ts";
import { triage } from "../../plan/candidates.ts";
import type { Crew } from "../crew.ts";
import { Poll } from "./poll.ts";

const FIRST_RETRY_MS = 2000;
const MAX_RETRY_MS = 60_000;

function followedBy(runs: readonly Run[]): Followed[] {
  return runs.map((run) => ({
    ticketId: run.ticket.id,
    commentId: run.attempt.claim?.commentId,
    since: run.createdAt,
  }));
}

/** The tracker's side of the world: a full poll now and then, and between polls a cheap probe for changes. */
export class SourceWatch {
  readonly poll: Poll<SourceObservation>;
  private readonly crew: Crew;
  /** A ticket that a person named. It stands for the whole source. */
  private readonly named: Ticket | undefined;
  private probeDelayMs = 0;
  private woken = false;

  constructor(crew: Crew, named: Ticket | undefined, onSettled: (poll: Poll<SourceObservation>) => void) {
    this.crew = crew;
    this.named = named;
    this.poll = new Poll(onSettled);
  }

  /** Asks for a full poll as soon as the tracker may be asked. */
  wake(): void {
    this.woken = true;
  }

  /** Undefined when no probe is being waited for. */
  untilProbeMs(now: number): number | undefined {
    const left = this.probeDelayMs - this.poll.age(now);
    return left > 0 ? left : undefined;
  }

  askIfDue(runs: readonly Run[], now: number, again: boolean, reach?: Reach): void {
    const { poll } = this;
    if (poll.pending || (poll.settledAt !== undefined && (!again || this.named))) return;
    if (poll.failures > 0) {
      const pause = backoffMs(poll.failures, FIRST_RETRY_MS, MAX_RETRY_MS);
      if (poll.age(now) < pause || poll.isLimited(now)) return;
    }
    const last = poll.value;
    if (
      last === undefined ||
      this.woken ||
      now - last.askedAt >= this.crew.config.orchestrator.pollIntervalMilliseconds
    ) {
      this.woken = false;
      poll.ask(() => this.read(runs, reach));
    } else if (this.untilProbeMs(now) === undefined) {
      poll.ask(() => this.probe(runs, last));
    }
  }

  private async probe(runs: readonly Run[], last: SourceObservation): Promise<SourceObservation> {
    const tracker = await this.crew.tracker();
    const changed = await tracker.changed(followedBy(runs));
    this.probeDelayMs = tracker.probeDelayMs();
    return changed ? this.read(runs) : last;
  }

  private async read(runs: readonly Run[], reach?: Reach): Promise<SourceObservation> {
    const askedAt = Date.now();
    const { named, crew } = this;
    // A named ticket has just been read, and its start hangs on no other.
    const followed = named ? [] : followedBy(runs);
    const { tickets, messages } = named ? { tickets: [named], messages: [] } : await this.list(followed, reach);
    const byTicket = new Map<string, TicketMessage[]>();
    for (const message of messages)
      byTicket.set(message.ticketId, [...(byTicket.get(message.ticketId) ?? []), message]);
    return {
      askedAt,
      tickets: new Map(tickets.map((ticket) => [ticket.id, ticket])),
      followed: new Set(followed.map(({ ticketId }) => ticketId)),
      messages: byTicket,
      ...triage(tickets, crew.config),
    };
  }

  private async list(followed: readonly Followed[], reach?: Reach): ReturnType<Tracker["list"]> {
    const tracker = await this.crew.tracker();
    return tracker.list(followed, reach).finally(() => {
      this.probeDelayMs = tracker.probeDelayMs();
    });
  }
}
