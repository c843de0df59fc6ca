import { readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openRunStore } from "../../src/store/runs.ts";
import { readSpent } from "../../src/store/usage-index.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

const stored = (format: number) =>
  JSON.parse(
    readFileSync(`${import.meta.dirname}/stored/format-${format}/history/eng-2/1798879714074/run.json`, "utf8"),
  );

/** A history of 120 runs that spent one token each, in both released formats. `old-1` is the oldest. */
function setUp() {
  const machine = useMachine();
  const { stateDir } = machine;
  function record(name: string, input: number, { createdAt = 1, format = 2, endedAt = 1000 } = {}) {
    const run = stored(format);
    const usage = [{ role: "developer", model: "m", day: "2026-01-01", input, output: 0, cacheRead: 0, cacheWrite: 0 }];
    const ended = format === 1 ? { since: endedAt } : { state: { ...run.state, since: endedAt } };
    const ticket = { ...run.ticket, identifier: name.toUpperCase() };
    return JSON.stringify({ ...run, ...ended, name, createdAt, ticket, usage });
  }
  const finish = (name: string, input: number, options = {}) =>
    writeFile(join(stateDir, "history", name, "1/run.json"), record(name, input, options));
  for (let index = 1; index <= 120; index++) finish(`old-${index}`, 1, { format: 1 + (index % 2), endedAt: index });
  writeFile(join(stateDir, "history/.DS_Store"), "");

  /** The tokens spent, and how many names' records were read to tell. */
  function read() {
    const store = openRunStore(stateDir);
    const finished = vi.spyOn(store, "finished");
    const { totals, all } = readSpent(stateDir, store);
    const sum = (rows) => rows.reduce((total, { input }) => total + input, 0);
    expect(sum(all())).toBe(sum(totals));
    return [sum(totals), finished.mock.calls.length];
  }
  return { machine, stateDir, record, finish, read, index: join(stateDir, "usage-index.jsonl") };
}

test("records are read once, and again only when they are new or changed, or the index is lost", () => {
  const { stateDir, record, finish, read, index } = setUp();
  expect([read(), read()]).toEqual([
    [120, 120],
    [120, 0],
  ]);
  finish("new", 1000);
  expect(read()).toEqual([1120, 1]);
  finish("old-120", 11, { endedAt: 120 });
  expect(read()).toEqual([1130, 2]);
  rmSync(join(stateDir, "history/old-2"), { recursive: true });
  expect(read()).toEqual([1129, 0]);

  // A ticket from long ago is reopened and finished, with no look at usage in between.
  writeFile(join(stateDir, "runs/old-1.json"), record("old-1", 500, { createdAt: 2 }));
  openRunStore(stateDir).archive({ name: "old-1", createdAt: 2 });
  expect(read()).toEqual([1629, 1]);

  for (const lose of [() => rmSync(index), () => truncateSync(index, 15_000), () => writeFile(index, "null\n")]) {
    lose();
    expect([read(), read()]).toEqual([
      [1629, 120],
      [1629, 0],
    ]);
  }
});

test("crew usage lists the latest tickets, each whole, and all of them when asked", async () => {
  const { machine, stateDir, record, read } = setUp();
  read();
  writeFile(join(stateDir, "runs/old-1.json"), record("old-1", 500, { createdAt: 2 }));
  const { stdout } = await machine.crew("usage");
  expect(stdout.match(/^OLD-/gm)).toHaveLength(50);
  expect(stdout).toMatch(/^OLD-1 +501 .*^OLD-120 .*--by ticket` lists them all.*^developer +620 /ms);
  expect((await machine.crew("usage", "--by", "ticket")).stdout.match(/^OLD-/gm)).toHaveLength(120);
  expect(JSON.parse((await machine.crew("usage", "--json")).stdout).ticket).toHaveLength(120);
});
