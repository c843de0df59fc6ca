import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Wait } from "../domain/action.ts";
import type { OwedPost } from "../domain/notice.ts";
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

type Told = { code: string; post: OwedPost | undefined };

/** What crew knows about tickets that have no run. The next pass rebuilds all of it but the hold on launches. */
export interface QueueStore {
  /** The same object for as long as it has not changed. */
  last(): LastQueue;
  saveLast(queue: LastQueue): void;
  notedHolds(): World["notedHolds"];
  noteHold(ticket: TicketRef, reason: string | undefined): void;
  toldHolds(): World["toldHolds"];
  tellHold(ticket: TicketRef, told: Told | undefined): void;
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

/** A file with one entry for each of some tickets. `read` gives the same map for as long as that has not changed. */
function byTicket<Entry extends object>(
  path: string,
): {
  read(): ReadonlyMap<string, Entry & { ticket: TicketRef }>;
  write(ticket: TicketRef, entry: Entry | undefined): void;
} {
  const list = (): (Entry & { ticket: TicketRef })[] => readOr(path, []);
  let stamp: string | undefined;
  let entries = new Map<string, Entry & { ticket: TicketRef }>();
  return {
    read(): typeof entries {
      const current = stampOf(path);
      if (current !== stamp) entries = new Map(list().map((entry) => [entry.ticket.id, entry]));
      stamp = current;
      return entries;
    },
    write({ id, identifier }, entry): void {
      const others = list().filter(({ ticket }) => ticket.id !== id);
      replaceFile(path, JSON.stringify(entry ? [...others, { ticket: { id, identifier }, ...entry }] : others));
      // Two writes in one tick of the file system's clock can leave the same stamp.
      stamp = "";
    },
  };
}

export function openQueueStore(stateDir: string): QueueStore {
  const queuePath = join(stateDir, "queue.json");
  const heldPath = join(stateDir, "launches-held");
  const noted = byTicket<{ reason: string }>(join(stateDir, "holds.json"));
  const told = byTicket<Told>(join(stateDir, "told-holds.json"));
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
    notedHolds: noted.read,
    noteHold: (ticket, reason) => noted.write(ticket, reason === undefined ? undefined : { reason }),
    toldHolds: told.read,
    tellHold: told.write,
    launchesHeld: () => existsSync(heldPath),
    holdLaunches: (held) => (held ? replaceFile(heldPath, "") : rmSync(heldPath, { force: true })),
  };
}
