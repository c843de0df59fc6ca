import type { InboxItem } from "../../app/inbox.ts";
import type { BoardChange, BoardState, ListChange, QueueCard, RunCard } from "./protocol.ts";

type KeyOf<Item> = (item: Item) => string;

const runKey: KeyOf<RunCard> = ({ run }) => run;
const queueKey: KeyOf<QueueCard> = ({ ticket }) => ticket;
export const needKey: KeyOf<InboxItem> = ({ kind, ticket }) => `${kind} ${ticket}`;

function isSame(first: unknown, second: unknown): boolean {
  return first === second || JSON.stringify(first) === JSON.stringify(second);
}

function changedList<Item>(items: Item[], change: ListChange<Item> | undefined, keyOf: KeyOf<Item>): Item[] {
  if (change === undefined) return items;
  const byKey = new Map([...items, ...change.put].map((item) => [keyOf(item), item]));
  for (const key of change.drop) byKey.delete(key);
  return change.order?.flatMap((key) => byKey.get(key) ?? []) ?? [...byKey.values()];
}

function listChange<Item>(before: Item[], after: Item[], keyOf: KeyOf<Item>): ListChange<Item> | undefined {
  const earlier = new Map(before.map((item) => [keyOf(item), item]));
  const order = after.map(keyOf);
  const kept = new Set(order);
  const change = {
    put: after.filter((item) => !isSame(earlier.get(keyOf(item)), item)),
    drop: [...earlier.keys()].filter((key) => !kept.has(key)),
  };
  if (!isSame(changedList(before, change, keyOf).map(keyOf), [...kept])) return { ...change, order };
  return change.put.length + change.drop.length > 0 ? change : undefined;
}

/** Undefined when nothing differs. */
export function changeBetween(before: BoardState, after: BoardState): BoardChange | undefined {
  const change = {
    runs: listChange(before.runs, after.runs, runKey),
    finished: listChange(before.finished, after.finished, runKey),
    queue: listChange(before.queue, after.queue, queueKey),
    needs: listChange(before.needs, after.needs, needKey),
    status: isSame(before.status, after.status) ? undefined : after.status,
  };
  return Object.values(change).some((part) => part !== undefined) ? change : undefined;
}

/** Whatever has not changed keeps its identity, so the page draws only what has. */
export function withChange(state: BoardState, change: BoardChange): BoardState {
  return {
    runs: changedList(state.runs, change.runs, runKey),
    finished: changedList(state.finished, change.finished, runKey),
    queue: changedList(state.queue, change.queue, queueKey),
    needs: changedList(state.needs, change.needs, needKey),
    status: change.status ?? state.status,
  };
}
