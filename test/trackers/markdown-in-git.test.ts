import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { markdown } from "../../src/adapters/trackers/markdown/kind.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { follow, us } from "./rigs.ts";

const TODO = "---\nstatus: todo\nlabels: [agent-claude]\n---\n# Pay\n\n@crew in the prompt\n";
const ASKED = { status: "todo", problem: expect.stringMatching(/^git has put.*crew run --ticket T-1.*in-review/) };

/** A ticket that was committed as todo, and that crew has since moved to in-review. */
async function delivered() {
  const machine = useMachine();
  const directory = join(machine.home, "notes/tickets");
  const path = writeFile(join(directory, "T-1.md"), TODO);
  const git = (...args: string[]) => machine.git(join(directory, ".."), ...args);
  for (const line of [
    "init -b main",
    "commit --allow-empty -m Start",
    "branch bare",
    "add .",
    "commit -m File",
    "branch other",
  ]) {
    await git(...line.split(" "));
  }
  const open = () => markdown.open({ directory }, { env: {}, log: undefined });
  const tracker = await open();
  const ticket = await tracker.get("T-1");
  const claim = await tracker.claim(ticket, us, "a", 1);
  await tracker.move(ticket, "inReview");
  const comment = (more = {}) => tracker.comment(ticket, { claim, claimant: us, body: "b", settled: true, ...more });
  await comment();
  const run = follow(ticket, claim.commentId);
  const seen = async (followed = run) => {
    const [{ status, problem }] = (await (await open()).list(followed)).tickets;
    return { status, problem };
  };
  /** As editors do that write a new file in the old one's place. */
  const replace = (text: string) => renameSync(writeFile(`${path}.new`, text), path);
  return { directory, path, git, tracker, ticket, run, comment, seen, replace };
}

test.each([
  "stash",
  "stash; status",
  "checkout -- tickets/T-1.md",
  "restore .",
  "reset --hard",
  "commit -am Moved; reset --hard HEAD~1",
  "commit -am Moved; switch other",
  "commit -am Moved; revert --no-edit HEAD",
  "stash; switch bare; switch main",
  "stash; commit --allow-empty -m Unrelated",
  "commit -am Moved; switch -c next; revert --no-edit HEAD; switch main; pull --ff-only . next",
])("git %s asks, also once the run is cleaned up", async (commands) => {
  const { git, seen, comment, tracker, ticket } = await delivered();
  for (const command of commands.split("; ")) await git(...command.split(" "));
  expect(await seen()).toEqual(ASKED);
  expect(await tracker.read(ticket)).toMatchObject(ASKED);
  await comment({ over: true });
  expect(await seen([])).toEqual(ASKED);
  expect((await tracker.get("T-1")).problem).toBeUndefined();
  await tracker.claim(ticket, us, "again", 2);
  expect(await seen()).toEqual({ status: "todo" });
});

test.each([
  ["in place", ({ path }) => writeFileSync(path, TODO), []],
  ["in place, then git status", ({ path }) => writeFileSync(path, TODO), ["status"]],
  ["by replacing the file", ({ replace }) => replace(TODO), []],
  ["with other changes, then git status", ({ replace }) => replace(`${TODO}\nMore.\n`), ["status"]],
  ["and committed", ({ replace }) => replace(`${TODO}\nMore.\n`), ["status", "commit -am Again"]],
])("a status edited back %s is a person's wish", async (_, edit, commands) => {
  const rig = await delivered();
  edit(rig);
  for (const command of commands) await rig.git(...command.split(" "));
  expect(await rig.seen()).toEqual({ status: "todo" });
});

test("the question stands until the status is set, and then an edit back counts", async () => {
  const { git, seen, tracker, ticket, replace } = await delivered();
  await git("stash");
  await tracker.noteHold(ticket, "held");
  replace(`${TODO}\nA typo mended.\n`);
  expect(await seen()).toEqual(ASKED);
  replace(TODO.replace("todo", "in-review"));
  await tracker.noteHold(ticket, undefined);
  replace(TODO);
  expect(await seen()).toEqual({ status: "todo" });
});

test("it asks without its notes, and while git cannot say", async () => {
  const { git, seen, directory, tracker, run, replace } = await delivered();
  const lock = writeFile(join(directory, "../.git/index.lock"), "");
  replace(TODO);
  expect((await tracker.list(run)).tickets[0].problem).toContain("index.lock");
  rmSync(lock);
  expect([await tracker.changed(run), await seen()]).toEqual([true, { status: "todo" }]);

  rmSync(join(directory, ".crew/.last-seen"), { recursive: true });
  await git("reset", "--hard");
  expect((await seen([])).problem).toContain("git has put");
  await git("clean", "-xfd");
  expect((await seen()).problem).toContain("git has put");
});

test("a stale buffer with a new line is a message, and the next comment mends its status", async () => {
  const { path, seen, comment, tracker, run, replace } = await delivered();
  const stale = `${TODO}\n@crew use euros\n`;
  replace(stale);
  expect(await seen()).toEqual({ status: "inReview" });
  expect((await tracker.list(run)).messages).toMatchObject([{ text: "use euros" }]);
  expect(readFileSync(path, "utf8")).toBe(stale);
  await comment();
  expect(readFileSync(path, "utf8")).toBe(stale.replace("todo", "in-review"));

  replace(stale);
  expect(await seen()).toEqual({ status: "todo" });

  replace(stale.replace("todo", "done"));
  await comment({ over: true });
  replace(`${stale}\n@crew and pounds\n`);
  expect((await seen([])).problem).toMatch(/no agent got that message.*back to done/);
});

test("leaving the backlog with a message is a person's wish, and an empty file says nothing", async () => {
  const { path, seen, comment, replace } = await delivered();
  writeFileSync(path, "");
  expect(await seen()).toEqual({ status: "other", problem: expect.stringContaining("empty") });
  replace(TODO.replace("todo", "backlog"));
  await comment();
  replace(TODO);
  appendFileSync(path, "\n@crew go on\n");
  expect(await seen()).toEqual({ status: "todo" });
});
