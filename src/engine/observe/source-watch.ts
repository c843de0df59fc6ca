import type { Run } from "../../domain/run.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Followed, TicketMessage } from "../../domain/tracker.ts";
import type { BoardObservation } from "../../domain/world.ts";
import type { Crew } from "../crew.ts";
import { Source } from "./poll.ts";

const FIRST_RETRY_MS = 2000;
const MAX_RETRY_MS = 60_000;

function followedBy(runs: readonly Run[]): Followed[] {
  return runs.map((run) => ({ ticketId: run.ticket.id, commentId: run.claim?.commentId, since: run.createdAt }));
}

/** The tracker's side of the world: a full poll now and then, and between polls a cheap probe for changes. */
export class BoardWatch {
  readonly source: Source<BoardObservation>;
  private readonly crew: Crew;
  /** A ticket that a person named. It stands for the whole board. */
  private readonly named: Ticket | undefined;
  private probeDelayMs = 0;
  private woken = false;

  constructor(crew: Crew, named: Ticket | undefined, onSettled: (source: Source<BoardObservation>) => void) {
    this.crew = crew;
    this.named = named;
    this.source = new Source(onSettled);
  }

  /** Asks for a full poll as soon as the tracker may be asked. */
  wake(): void {
    this.woken = true;
  }

  /** Undefined when no probe is being waited for. */
  untilProbeMs(now: number): number | undefined {
    const left = this.probeDelayMs - this.source.age(now);
    return left > 0 ? left : undefined;
  }

  askIfDue(runs: readonly Run[], now: number, again: boolean): void {
    const { source } = this;
    if (source.pending || (source.settledAt !== undefined && (!again || this.named))) return;
    if (source.failures > 0) {
      const pause = Math.min(FIRST_RETRY_MS * 2 ** (source.failures - 1), MAX_RETRY_MS);
      if (source.age(now) < pause || source.isLimited(now)) return;
    }
    const last = source.value;
    if (
      last === undefined ||
      this.woken ||
      now - last.askedAt >= this.crew.config.orchestrator.pollIntervalMilliseconds
    ) {
      this.woken = false;
      source.ask(() => this.poll(runs));
    } else if (this.untilProbeMs(now) === undefined) {
      source.ask(() => this.probe(runs, last));
    }
  }

  private async probe(runs: readonly Run[], last: BoardObservation): Promise<BoardObservation> {
    const tracker = await this.crew.tracker();
    const changed = await tracker.changed(followedBy(runs));
    this.probeDelayMs = tracker.probeDelayMs();
    return changed ? this.poll(runs) : last;
  }

  private async poll(runs: readonly Run[]): Promise<BoardObservation> {
    const askedAt = Date.now();
    // A named ticket has just been read, and its start hangs on no other.
    if (this.named)
      return { askedAt, messages: new Map(), followed: new Set(), tickets: new Map([[this.named.id, this.named]]) };
    const tracker = await this.crew.tracker();
    const board = await tracker.list(followedBy(runs));
    this.probeDelayMs = tracker.probeDelayMs();
    const messages = new Map<string, TicketMessage[]>();
    for (const message of board.messages)
      messages.set(message.ticketId, [...(messages.get(message.ticketId) ?? []), message]);
    const followed = new Set(runs.map((run) => run.ticket.id));
    return { askedAt, messages, followed, tickets: new Map(board.tickets.map((ticket) => [ticket.id, ticket])) };
  }
}
