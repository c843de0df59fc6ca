import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { queryEntries } from "../../src/store/journal/query.ts";
import { verifyJournal } from "../../src/store/journal/verify.ts";
import { PROJECT_ROOT } from "../support/machine.ts";
import { range, useJournal } from "./support.ts";

const WRITER = `
import { compactJournal } from "./src/store/journal/compact.ts";
import { openJournal } from "./src/store/journal/journal.ts";
const [stateDir, run, count, compacts] = process.argv.slice(2);
const journal = openJournal(stateDir, { redact: (text) => text });
console.log("started");
for (let number = 1; number <= Number(count); number++) {
  journal.append({ type: "run.state", severity: "info", actor: "crew", run, summary: String(number) });
  await journal.flush();
  if (compacts) await compactJournal(stateDir, { before: Date.now() });
}`;

function useWriters() {
  const { machine, stateDir } = useJournal();
  const outfile = join(machine.root, "writer.mjs");
  const stdin = { contents: WRITER, resolveDir: PROJECT_ROOT };
  buildSync({ stdin, outfile, bundle: true, platform: "node", format: "esm" });
  return { stateDir, start: (...args: string[]) => machine.run([process.execPath, outfile, stateDir, ...args]) };
}

test("several processes append at once, each in its own order", async () => {
  const { start, stateDir } = useWriters();
  await Promise.all(["a", "b", "c"].map((run) => start(run, "30")));
  expect(await verifyJournal(stateDir)).toMatchObject({ ok: true, entries: 90 });
  const entries = await queryEntries(stateDir, { run: "b" }, 99);
  expect(entries.map(({ summary }) => Number(summary)).reverse()).toEqual(range(1, 30));
});

test("kill -9 during appends and compactions never fails verify", async () => {
  const { start, stateDir } = useWriters();
  for (const round of range(0, 5)) {
    const writers = [start("a", "2000"), start("b", "2000", "compacts")];
    await Promise.all(writers.map((writer) => once(writer.stdout, "data")));
    await sleep(round * 23);
    for (const writer of writers) writer.kill("SIGKILL");
    expect((await Promise.all(writers)).map(({ signal }) => signal)).toEqual(["SIGKILL", "SIGKILL"]);
    expect((await verifyJournal(stateDir)).damage).toBeUndefined();
  }
}, 60_000);
