import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { headPath, keyPath } from "../../src/store/journal/anchor.ts";
import { compactJournal } from "../../src/store/journal/compact.ts";
import { markEntry } from "../../src/store/journal/mark.ts";
import { followEntries, queryEntries, requireEntry } from "../../src/store/journal/query.ts";
import { blocksBackward, linesForward } from "../../src/store/journal/segments.ts";
import { verifyJournal } from "../../src/store/journal/verify.ts";
import { writeFile } from "../support/machine.ts";
import { event, range, useJournal } from "./support.ts";

type Fixture = ReturnType<typeof useJournal>;
const EVERYTHING = { before: Date.UTC(3000) };

test("opening and reading create nothing", async () => {
  const { journal, stateDir } = useJournal();
  await journal.flush();
  expect(await journal.recent(5)).toEqual([]);
  expect((await verifyJournal(stateDir)).ok).toBe(true);
  expect(existsSync(stateDir)).toBe(false);
});

test("stores no secret, keeps its files private, and takes any payload", async () => {
  const { add, journal, segments, stateDir } = useJournal();
  const circular: Record<string, unknown> = {};
  circular.self = circular;
  await add({ summary: "a hunter2", payload: { deep: [{ hunter2: new Error("hunter2") }], big: 1n } });
  await add({ payload: circular });
  expect(readFileSync(segments()[0], "utf8")).not.toContain("hunter2");
  expect(await journal.recent(5)).toMatchObject([{ sequence: 2 }, { payload: { deep: [{ "***": "***" }], big: "1" } }]);
  for (const path of [keyPath(stateDir), segments()[0]]) expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("a failure to write comes from flush, and the events are written once it can", async () => {
  const { add, journal, stateDir } = useJournal();
  const obstacle = writeFile(join(stateDir, "journal"), "");
  await expect(add({ summary: "first" })).rejects.toThrow("Could not write to the journal");
  rmSync(obstacle);
  await add({ summary: "second" });
  expect((await journal.recent(5)).map(({ summary }) => summary)).toEqual(["second", "first"]);
});

test("since finds an entry behind one written after the clock stepped back", async () => {
  const { add, journal } = useJournal();
  const now = Date.now();
  await add({ run: "a" }, { run: "b" });
  vi.useFakeTimers({ toFake: ["Date"], now: now - 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  await add({ run: "a" });
  expect(await journal.recent(5, { run: "a", since: now })).toMatchObject([{ sequence: 1 }]);
});

test("reading either way gives every whole line, whatever their lengths", async () => {
  const path = join(useJournal().machine.root, "lines");
  const length = fc.oneof(fc.nat(40), fc.integer({ min: 16_380, max: 16_386 }), fc.nat(60_000));
  const property = fc.asyncProperty(fc.array(length), length, async (lengths, unfinished) => {
    const lines = lengths.map((count, index) => `${index}${"é".repeat(count)}`);
    writeFileSync(path, lines.map((line) => `${line}\n`).join("") + "xx".repeat(unfinished));
    const read = [];
    for await (const block of blocksBackward(path)) read.push(...block.lines);
    expect(read.reverse()).toEqual(lines);
    expect([...linesForward(path)]).toEqual(unfinished === 0 ? lines : [...lines, "xx".repeat(unfinished)]);
  });
  await fc.assert(property, { numRuns: 40 });
});

test("a write that stops at any byte verifies, and the next append reports a torn line", async () => {
  const { add, addRoutine, journal, segments, stateDir } = useJournal();
  await addRoutine(1);
  const [head, start] = [readFileSync(headPath(stateDir)), statSync(segments()[0]).size];
  await addRoutine(2);
  const whole = readFileSync(segments()[0]);
  const between = whole.indexOf("\n", start) + 1;
  for (const cut of [start, start + 1, start + 60, between - 1, between, between + 9, whole.length - 1, whole.length]) {
    writeFileSync(headPath(stateDir), head);
    writeFileSync(segments()[0], whole.subarray(0, cut));
    expect((await verifyJournal(stateDir)).ok).toBe(true);
    await add({});
    expect(await verifyJournal(stateDir)).toMatchObject({ ok: true, tornBytes: 0 });
    expect((await journal.recent(2))[1].type === "journal.recovered").toBe(whole[cut - 1] !== 0x0a);
  }
});

test("a torn first line of a new segment is recovered", async () => {
  const { add, fillSegment, stateDir } = useJournal();
  await fillSegment();
  appendFileSync(join(stateDir, "journal/000000000002.jsonl"), '{"v":1,"seq');
  await add({});
  expect(await verifyJournal(stateDir)).toMatchObject({ ok: true, entries: 3 });
});

const lines = (edit: (lines: string[]) => unknown) => (fixture: Fixture) => fixture.editLines(edit);
test.each<[string, (fixture: Fixture) => void, string, number | undefined]>([
  ["an edit", lines((all) => all.splice(2, 1, all[2].replace("routine", "changed"))), "edited", 3],
  ["a line of rubbish", lines((all) => all.splice(2, 1, "null\n")), "edited", 3],
  ["a swap", lines((all) => all.splice(1, 2, all[2], all[1])), "reordered", 2],
  ["a copy", lines((all) => all.splice(2, 0, all[0])), "inserted", 3],
  ["a deletion", lines((all) => all.splice(1, 2)), "deleted", 2],
  ["a cut-off tail", lines((all) => all.splice(3)), "cut-off", 4],
  ["a tail cut within a line", lines((all) => all.splice(4, 1, all[4].slice(0, 50))), "cut-off", 5],
  ["the only segment deleted", ({ segments }) => rmSync(segments()[0]), "cut-off", 1],
  ["a missing key", ({ stateDir }) => rmSync(keyPath(stateDir)), "unanchored", undefined],
  ["a missing head", ({ stateDir }) => rmSync(headPath(stateDir)), "unanchored", undefined],
  [
    "key and segments deleted",
    ({ stateDir, segments }) => [keyPath(stateDir), ...segments()].map((path) => rmSync(path)),
    "unanchored",
    undefined,
  ],
])("verify names %s, and neither appending nor compacting hides it", async (_, tamper, kind, sequence) => {
  const fixture = useJournal();
  await fixture.addRoutine(5);
  tamper(fixture);
  const { damage } = await verifyJournal(fixture.stateDir);
  expect([damage?.kind, damage?.sequence]).toEqual([kind, sequence]);
  await fixture.add({ summary: "later" });
  await expect(compactJournal(fixture.stateDir, EVERYTHING)).rejects.toThrow("does not verify");
  expect((await verifyJournal(fixture.stateDir)).ok).toBe(false);
  expect(await fixture.journal.recent(1)).toMatchObject([{ summary: "later" }]);
});

test.each([
  [0, "deleted", 1],
  [1, "cut-off", 2],
])("verify notices that segment %i is gone", async (index, kind, sequence) => {
  const { add, fillSegment, segments, stateDir } = useJournal();
  await fillSegment();
  await add({});
  rmSync(segments()[index]);
  expect((await verifyJournal(stateDir)).damage).toMatchObject({ kind, sequence });
});

test("compaction keeps what matters, verifies when half done, and still shows a deletion", async () => {
  const { add, editLines, fillSegment, journal, segments, stateDir } = useJournal();
  await add({}, {}, { severity: "error" }, {});
  await fillSegment();
  await add({}, {});
  await markEntry(stateDir, journal, { sequence: 2, priority: "pin" });
  const uncompacted = readFileSync(segments()[1]);
  const head = readFileSync(headPath(stateDir));
  expect(await compactJournal(stateDir, { before: 0 })).toEqual({ dropped: 0, kept: 8 });
  expect(await compactJournal(stateDir, EVERYTHING)).toEqual({ dropped: 5, kept: 3 });
  expect((await queryEntries(stateDir, {}, 99)).map(({ sequence }) => sequence)).toEqual([9, 8, 3, 2]);
  expect((await requireEntry(stateDir, 2)).priority).toBe("pin");
  expect(await verifyJournal(stateDir)).toMatchObject({ ok: true, compacted: 5 });

  writeFileSync(segments()[1], uncompacted);
  writeFileSync(headPath(stateDir), head);
  expect((await verifyJournal(stateDir)).ok).toBe(true);
  editLines((all) => all.splice(1, 1));
  expect((await verifyJournal(stateDir)).damage).toMatchObject({ kind: "deleted", sequence: 2 });
});

test("following has no gap or repeat across segments and a compaction", async () => {
  const { add, addRoutine, fillSegment, stateDir } = useJournal();
  await addRoutine(3);
  const following = followEntries(stateDir, { after: 1 });
  const take = async (count: number) => {
    const sequences = [];
    while (sequences.length < count) sequences.push((await following.next()).value.sequence);
    return sequences;
  };
  expect(await take(2)).toEqual([2, 3]);
  await fillSegment();
  await addRoutine(2);
  expect(await take(3)).toEqual(range(4, 6));
  await compactJournal(stateDir, EVERYTHING);
  await add({});
  expect(await take(2)).toEqual([7, 8]);
});

test("an entry of a type from a later version reads and verifies", async () => {
  const { journal, stateDir } = useJournal();
  journal.append(event({ type: "gate.invented" as never }));
  expect(await journal.recent(1)).toMatchObject([{ type: "gate.invented" }]);
  expect((await verifyJournal(stateDir)).ok).toBe(true);
});
