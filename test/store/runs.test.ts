import { readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { openQueueStore } from "../../src/store/queue.ts";
import { openRunStore } from "../../src/store/runs.ts";
import { LAUNCH, STEPS_TO, run as started, stepped, unstarted, worktreeFor } from "../plan/world.ts";
import { useMachine } from "../support/use-machine.ts";

const run = unstarted(1);
const { ticket } = run;

/** A store that has seen its one record stand still for long enough to stop reading it, and a second process's. */
function settledStore() {
  // Both clocks, or the store would take the difference for a jump.
  vi.useFakeTimers({ toFake: ["performance", "Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { stateDir } = useMachine();
  const [store, other] = [openRunStore(stateDir), openRunStore(stateDir)];
  const saved = other.save(run);
  const listing = store.list();
  vi.advanceTimersByTime(3000);
  expect(store.list()).toBe(listing);
  return { store, other, saved, path: `${stateDir}/runs/eng-1.json` };
}

test("another process's save, archive and delete show in the very next listing", () => {
  const { store, other, saved } = settledStore();
  other.save({ ...saved, host: "changed" });
  expect(store.list().runs).toMatchObject([{ host: "changed" }]);
  other.save({ ...saved, name: "eng-2" });
  other.archive(saved);
  expect(store.list().runs).toMatchObject([{ name: "eng-2" }]);
  other.delete("eng-2");
  expect(store.list().runs).toEqual([]);
});

test("a record that is edited in place is listed anew in time", () => {
  const { store, path } = settledStore();
  writeFileSync(path, "{");
  vi.advanceTimersByTime(10_000);
  expect(store.list()).toMatchObject({ runs: [], damaged: [{ name: "eng-1" }] });
});

test("what decides under the lock is the file, and the listing follows at once", () => {
  const { store, path } = settledStore();
  writeFileSync(path, readFileSync(path, "utf8").replace('"revision": 1', '"revision": 7'));
  expect([store.get("eng-1")?.revision, store.list().runs[0].revision]).toEqual([7, 7]);
});

test("holds that another process notes are seen", () => {
  const { stateDir } = useMachine();
  const [queue, other] = [openQueueStore(stateDir), openQueueStore(stateDir)];
  expect(queue.notedHolds().size).toBe(0);
  other.noteHold(ticket, "why");
  expect(queue.notedHolds().get(ticket.id)?.reason).toBe("why");
  other.noteHold(ticket, undefined);
  expect(queue.notedHolds().size).toBe(0);
});

test.each([
  ["a live launch", { launch: LAUNCH }],
  ["a launch that is yet to be halted", { launch: { ...LAUNCH, phase: "ending" } }],
  ["a job", { jobs: [{ id: 1, kind: "gates", at: 0 }] }],
  ["a worktree", worktreeFor(run)],
])("a record that is done but has %s is damaged", (_, leftOver) => {
  const { stateDir } = useMachine();
  const done = started(1, ...STEPS_TO.done, { launch: { ...LAUNCH, phase: "ended" } });
  openRunStore(stateDir).save(done);
  expect(openRunStore(stateDir).list()).toMatchObject({ runs: [{ state: { name: "done" } }], damaged: [] });
  openRunStore(stateDir).save(stepped(done, [leftOver]));
  expect(openRunStore(stateDir).list()).toMatchObject({
    runs: [],
    damaged: [{ name: "eng-1", problem: expect.stringContaining("has a bad state") }],
  });
});
