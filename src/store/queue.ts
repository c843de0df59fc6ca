import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Wait } from "../domain/action.ts";
import { because } from "../domain/reason.ts";
import type { TicketRef } from "../domain/ticket.ts";
import type { World } from "../domain/world.ts";
import { readIfPresent, replaceFile } from "../os/files.ts";
import { stampOf } from "./stamp.ts";

export interface LastQueue {
  /** When the tracker was asked; undefined before the first pass. */
  at: number | undefined;
  waits: Wait[];
  /** What went wrong in the pass that saw this. */
  problems: string[];
}

/** What crew knows about tickets that have no run. The next pass rebuilds all of it but the hold on launches. */
export interface QueueStore {
  /** The same object for as long as it has not changed. */
  last(): LastQueue;
  saveLast(queue: LastQueue): void;
  notedHolds(): World["notedHolds"];
  noteHold(ticket: TicketRef, reason: string | undefined): void;
  launchesHeld(): boolean;
  holdLaunches(held: boolean): void;
}

const NO_QUEUE: LastQueue = { at: undefined, waits: [], problems: [] };

export function readOr<T>(path: string, empty: T): T {
  try {
    return JSON.parse(readIfPresent(path) ?? "");
  } catch {
    return empty;
  }
}

export function openQueueStore(stateDir: string): QueueStore {
  const queuePath = join(stateDir, "queue.json");
  const holdsPath = join(stateDir, "holds.json");
  const heldPath = join(stateDir, "launches-held");
  const readHolds = (): { ticket: TicketRef; reason: string }[] => readOr(holdsPath, []);
  let noted: { stamp: string | undefined; holds: World["notedHolds"] } = { stamp: undefined, holds: new Map() };
  let last: { stamp: string | undefined; queue: LastQueue } = { stamp: undefined, queue: NO_QUEUE };
  return {
    last(): LastQueue {
      const stamp = stampOf(queuePath);
      if (stamp === last.stamp) return last.queue;
      const { at, waits = [], problems = [] } = readOr(queuePath, NO_QUEUE);
      // In format 1 a reason was plain text.
      for (const wait of waits) if (typeof wait.reason === "string") wait.reason = because("waiting", wait.reason);
      last = { stamp, queue: { at, waits, problems } };
      return last.queue;
    },
    saveLast({ at, waits, problems }): void {
      const slim = waits.map(({ ticket: { id, identifier, title, url }, ...wait }) => ({
        ticket: { id, identifier, title, url },
        ...wait,
      }));
      replaceFile(queuePath, JSON.stringify({ at, waits: slim, problems }));
    },
    notedHolds(): World["notedHolds"] {
      const stamp = stampOf(holdsPath);
      if (stamp !== noted.stamp) noted = { stamp, holds: new Map(readHolds().map((hold) => [hold.ticket.id, hold])) };
      return noted.holds;
    },
    noteHold({ id, identifier }, reason): void {
      const others = readHolds().filter(({ ticket }) => ticket.id !== id);
      const holds = reason === undefined ? others : [...others, { ticket: { id, identifier }, reason }];
      replaceFile(holdsPath, JSON.stringify(holds));
    },
    launchesHeld: () => existsSync(heldPath),
    holdLaunches: (held) => (held ? replaceFile(heldPath, "") : rmSync(heldPath, { force: true })),
  };
}
