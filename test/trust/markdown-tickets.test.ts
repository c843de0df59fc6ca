import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const TODO = "---\nstatus: todo\nlabels: [agent-scripted]\n---\n# Pay button\n\nIn shop.\n";

async function useTicketInGit() {
  const rig = await useRig({ config: { linear: undefined, tickets: { directory: "~/tickets" }, delivery: "branch" } });
  const path = writeFile(join(rig.machine.home, "tickets/T-1.md"), TODO);
  const git = (...args: string[]) => rig.machine.git(join(path, ".."), ...args);
  for (const line of ["init -b main", "commit --allow-empty -m Start", "branch bare", "add .", "commit -m File"]) {
    await git(...line.split(" "));
  }
  const status = () => /^status: (.*)/m.exec(readFileSync(path, "utf8"))[1];
  /** One pass, then what the inbox holds the ticket for. */
  async function question() {
    await rig.crew("run");
    const { items } = JSON.parse((await rig.crew("inbox", "--json")).stdout);
    return items.find(({ kind }) => kind === "held");
  }
  return { ...rig, path, git, status, question };
}

const ASKED = { text: expect.stringContaining("git has put its status back"), commands: ["crew run --ticket T-1"] };

test("neither git nor a stale buffer stops or restarts a working agent, but a person's edit does", async () => {
  const rig = await useTicketInGit();
  expect(await rig.stateAfterPass("T-1")).toBe("working");
  const untouched = {
    state: "working",
    attempt: 1,
    launch: { sequence: rig.record("T-1").launch.sequence, phase: "running" },
  };

  await expect.poll(() => rig.prompts("T-1")[0]?.match(/Pay button/g)).toHaveLength(1);
  await rig.git("stash");
  expect(await rig.question()).toMatchObject(ASKED);
  expect(readFileSync(join(rig.path, "../.crew/t-1/held.md"), "utf8")).toContain("crew run --ticket T-1");
  for (const commands of [["switch bare"], ["switch main"], ["stash pop"]]) {
    for (const command of commands) await rig.git(...command.split(" "));
    await rig.crew("run");
    expect(rig.record("T-1")).toMatchObject(untouched);
  }

  writeFileSync(rig.path, `${TODO}\n@crew use euros\n`);
  expect(await rig.question()).toBeUndefined();
  expect(rig.record("T-1")).toMatchObject({ ...untouched, messages: [{ text: "use euros" }] });
  expect(rig.status()).toBe("in-progress");

  writeFileSync(rig.path, readFileSync(rig.path, "utf8").replace("in-progress", "todo"));
  await rig.crew("run");
  expect(rig.record("T-1").attempt).toBe(2);
});

test("after delivery and after cleanup, a stale buffer and git stash start nothing unasked", async () => {
  const rig = await useTicketInGit();
  rig.script("T-1", [turn("one.txt"), turn("two.txt"), turn("three.txt"), "true"]);
  const delivery = () => expect.poll(() => rig.stateAfterPass("T-1")).toBe("in-review");
  await delivery();

  writeFileSync(rig.path, `${TODO}\n@crew use euros\n`);
  await expect
    .poll(async () => (await rig.stateAfterPass("T-1")) === "in-review" && rig.prompts("T-1")[1])
    .toBe("use euros");
  expect([rig.record("T-1").attempt, rig.status()]).toEqual([1, "in-review"]);

  await rig.git("stash");
  expect(await rig.question()).toMatchObject(ASKED);
  expect(rig.record("T-1")).toMatchObject({ attempt: 1, state: "in-review" });
  expect((await rig.crew("run", "--ticket", "T-1")).exitCode).toBe(0);
  await delivery();
  expect([rig.record("T-1").attempt, await rig.question()]).toEqual([2, undefined]);

  writeFileSync(rig.path, TODO.replace("todo", "done"));
  await expect.poll(() => rig.stateAfterPass("T-1")).toBeUndefined();
  writeFileSync(rig.path, `${TODO}\n@crew thanks\n`);
  expect((await rig.question()).text).toContain("no agent got that message");
  await rig.git("reset", "--hard");
  expect(await rig.question()).toMatchObject(ASKED);
  expect([rig.record("T-1"), rig.prompts("T-1").length]).toEqual([undefined, 3]);
  await rig.crew("run", "--ticket", "T-1");
  expect([rig.state("T-1"), rig.status()]).toEqual(["working", "in-progress"]);
}, 120_000);
