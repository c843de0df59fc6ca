import fc from "fast-check";
import { expect, test } from "vitest";
import { changeBetween, withChange } from "../../src/ui/web/changes.ts";
import { Feed } from "../../src/ui/web/feed.ts";

const name = fc.constantFrom(..."abcdef");
const listOf = (key: string) =>
  fc.uniqueArray(fc.record({ [key]: name, reason: fc.constantFrom("x", "y") }), { selector: (item) => item[key] });
const anyState = fc.record({
  runs: listOf("run"),
  finished: listOf("run"),
  queue: listOf("ticket"),
  needs: listOf("ticket"),
  status: fc.record({ journalled: fc.nat(1) }),
});
const stateAt = (journalled: number, queue = []) => ({
  runs: [],
  finished: [],
  queue,
  needs: [],
  status: { journalled },
});
const read = (feed: Feed, id?: string) => feed.after(id, new AbortController().signal);
const next = async (reader) => (await reader.next()).value;

test("a change, sent as JSON, turns one state into the other", () => {
  fc.assert(
    fc.property(anyState, anyState, (before, after) => {
      const change = JSON.parse(JSON.stringify(changeBetween(before, after) ?? {}));
      expect(withChange(before, change)).toEqual(after);
      expect(changeBetween(after, structuredClone(after))).toBeUndefined();
    }),
  );
});

test("when the first of 500 tickets leaves the queue, nothing else is sent", () => {
  const queue = Array.from({ length: 500 }, (_, index) => ({ ticket: `ENG-${index}` }));
  expect(changeBetween(stateAt(0, queue), stateAt(0, queue.slice(1)))).toEqual({ queue: { put: [], drop: ["ENG-0"] } });
});

test("a reader that comes back at any point gets each change once, in order", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.boolean(), { minLength: 1 }), async (reconnects) => {
      const feed = new Feed();
      feed.publish(stateAt(0));
      let reader = read(feed);
      let last = await next(reader);
      for (const index of reconnects.keys()) feed.publish(stateAt(index + 1));
      for (const [index, reconnect] of reconnects.entries()) {
        if (reconnect) reader = read(feed, last.id);
        last = await next(reader);
        expect(last).toMatchObject({ event: "change", data: { status: { journalled: index + 1 } } });
      }
    }),
  );
});

test("a reader that is too slow, or whose id is too old, foreign or nonsense, gets one snapshot and goes on", async () => {
  const [feed, other] = [new Feed(), new Feed()];
  for (const each of [feed, other]) each.publish(stateAt(0));
  const slow = read(feed);
  const { id } = await next(slow);
  for (let count = 1; count <= 2000; count++) feed.publish(stateAt(count));
  const foreign = (await next(read(other))).id.replace(/\d+$/, "1999");
  const readers = [slow, ...[id, foreign, id.replace(/\d+$/, "9999"), "?"].map((from) => read(feed, from))];

  for (const reader of readers) expect(await next(reader)).toMatchObject({ event: "snapshot", data: stateAt(2000) });
  const waiting = readers.map(next);
  feed.publish(stateAt(2001));
  for (const event of await Promise.all(waiting)) expect(event.data.status).toEqual({ journalled: 2001 });
});
