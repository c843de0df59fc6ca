import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CREW_BIN } from "../support/machine.ts";
import { useJournal } from "./support.ts";

const PROMPT = "Fix it\r\n\u001b[31m日本語 $(true)\n\n";
const sequences = (json: string) => JSON.parse(json).map((entry: { sequence: number }) => entry.sequence);

async function useHistory() {
  const fixture = useJournal();
  await fixture.add(
    { type: "ticket.claimed", ticket: "ENG-1", run: "eng-1" },
    { type: "agent.launched", ticket: "ENG-1", run: "eng-1", payload: { prompt: PROMPT } },
    { type: "agent.exited", ticket: "ENG-12", severity: "error", actor: "agent", summary: "a\u001b[2J\nb\u009b" },
  );
  return { ...fixture, crew: (...args: string[]) => fixture.machine.crew("journal", ...args) };
}

test("an empty journal is no failure, and reading it creates nothing", async () => {
  const { machine, stateDir } = useJournal();
  expect(await machine.crew("journal", "--json")).toMatchObject({ exitCode: 0, stdout: "[]" });
  expect(await machine.crew("journal", "count")).toMatchObject({ exitCode: 0, stdout: "0" });
  expect(await machine.crew("journal", "compact", "--dry-run")).toMatchObject({ exitCode: 0 });
  expect(existsSync(stateDir)).toBe(false);
});

test.each([
  ["--ticket eng-1 --since 1h", [2, 1]],
  ["--type agent.* --type ticket.moved --exclude-type agent.exited", [2]],
  ["--severity warning,error --actor agent", [3]],
  ["--run eng-1 --lines 1", [2]],
  ["--grep $(TRUE", [2]],
  ["--until 1h", []],
])("filters by %s", async (args, expected) => {
  const { crew } = await useHistory();
  expect(sequences((await crew(...args.split(" "), "--json")).stdout)).toEqual(expected);
});

test("a mistyped value lists the allowed ones", async () => {
  const { crew } = await useHistory();
  expect(await crew("--severity", "eror")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("info, warning, error"),
  });
});

test("the formats agree and let no control through", async () => {
  const { crew } = await useHistory();
  const outputs = await Promise.all(["text", "json", "ndjson", "yaml"].map((format) => crew("--format", format)));
  const [text, json, ndjson, yaml] = outputs.map(({ stdout }) => stdout);
  expect(text.split("\n")).toHaveLength(3);
  expect(parse(yaml)).toEqual(JSON.parse(json));
  expect(ndjson.split("\n").map((line) => JSON.parse(line))).toEqual(JSON.parse(json));
  expect(text + json + ndjson + yaml + (await crew("get", "3")).stdout).not.toMatch(/(?!\n)\p{Cc}/u);
});

test("get --prompt pipes the exact prompt", async () => {
  const { crew, machine } = await useHistory();
  const argv = [CREW_BIN, "journal", "get", "2", "--prompt"];
  expect(execFileSync(process.execPath, argv, { env: machine.env, encoding: "utf8" })).toBe(PROMPT);
  expect((await crew("get", "1", "--prompt")).stderr).toContain("holds no prompt");
  expect((await crew("get", "9")).stderr).toContain("no entry 9");
});

test("a marked entry outlasts compaction, and dry runs change nothing", async () => {
  const { crew } = await useHistory();
  await crew("priority", "2", "--mark", "pin", "--dry-run");
  expect((await crew("compact", "--older-than", "0s", "--dry-run")).stdout).toContain("Would drop 2");
  await crew("priority", "1", "--mark", "permanent", "--reason", "audit");
  expect((await crew("priority", "1", "--mark", "normal")).exitCode).toBe(2);
  await crew("compact", "--older-than", "0s");
  expect(sequences((await crew("--json")).stdout)).toEqual([5, 4, 3, 1]);
  expect((await crew("count", "--priority", "permanent")).stdout).toBe("1");
  expect((await crew("verify")).exitCode).toBe(0);
}, 60_000);

test("verify names the damage and fails", async () => {
  const { crew, editLines } = await useHistory();
  editLines((lines) => lines.splice(1, 1));
  expect(await crew("verify")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("Entry 2 was deleted") });
});

test("--follow prints the last entries and then new ones", async () => {
  const { add, crew, machine } = await useHistory();
  const following = crew("--follow", "--lines", "2", "--json");
  machine.onDispose(() => following.kill());
  const seen = [];
  for await (const line of following) {
    seen.push(JSON.parse(line).sequence);
    if (seen.length === 2) await add({});
    if (seen.length === 3) following.kill();
  }
  expect(seen).toEqual([2, 3, 4]);
});
