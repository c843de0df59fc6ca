import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { changeBetween } from "./changes.ts";
import type { BoardChange, BoardState, FeedEvent } from "./protocol.ts";

const KEPT_CHANGES = 500;

/**
 * The board's state, and its latest changes in order. A reader holds only its place, so a slow one costs no memory.
 * One whose place is no longer kept, or is from another server, gets a snapshot.
 */
export class Feed {
  private readonly epoch = randomBytes(6).toString("hex");
  private readonly news = new EventEmitter().setMaxListeners(0);
  private readonly changes = new Map<number, BoardChange>();
  private state: BoardState | undefined;
  private sequence = 0;

  publish(state: BoardState): void {
    if (this.state !== undefined) {
      const change = changeBetween(this.state, state);
      if (change === undefined) return;
      this.changes.set(++this.sequence, change);
      this.changes.delete(this.sequence - KEPT_CHANGES);
    }
    this.state = state;
    this.news.emit("published");
  }

  async *after(lastEventId: string | undefined, signal: AbortSignal): AsyncGenerator<FeedEvent> {
    const [, epoch, sequence] = /^(\w+)-(\d+)$/.exec(lastEventId ?? "") ?? [];
    let place = epoch === this.epoch ? Number(sequence) : Number.NaN;
    while (!signal.aborted) {
      const change = this.changes.get(place + 1);
      if (change !== undefined) {
        yield { id: `${this.epoch}-${++place}`, event: "change", data: change };
      } else if (this.state !== undefined && place !== this.sequence) {
        place = this.sequence;
        yield { id: `${this.epoch}-${place}`, event: "snapshot", data: this.state };
      } else {
        await once(this.news, "published", { signal }).catch(() => {});
      }
    }
  }
}
