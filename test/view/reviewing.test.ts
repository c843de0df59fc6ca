import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inboxOf } from "../../src/app/inbox.ts";
import { type RunView, viewRun } from "../../src/app/run-view.ts";
import { because } from "../../src/domain/reason.ts";
import { cleanUp, fail, merge, stop } from "../../src/plan/transitions.ts";
import { workPhrases } from "../../src/ui/terminal/work-facts.ts";
import { run, STEPS_TO, unstarted } from "../plan/world.ts";
import { finding, GATED, NO_FINDINGS, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { useRig } from "../support/use-rig.ts";

test("results are weighed in the inbox, counted by diff --stat, and approved together past one that fails", async () => {
  const files = { ...GATED, "old.txt": "a\nb\nc\nd\n" };
  const rig = await useRig({ files, config: { delivery: "approve", team: { reviewer: { agent: "reviewer" } } } });
  const github = await serveOnGithub(rig);
  const [one, two, three, four] = Array.from({ length: 4 }, () => rig.addTicket());
  rig.script(one, [`git mv old.txt 'new é.txt'; printf '\\0' >logo.png; ${turn("README.md", "one")}`]);
  rig.script(two, [turn("README.md", "two")]);
  for (const id of [three, four]) rig.script(id, [turn(`${id}.txt`)]);
  rig.script("any", [NO_FINDINGS], "reviewer");
  rig.script(two, [finding("nit")], "reviewer");
  const watch = rig.watch();
  await expect.poll(() => [one, two, three, four].map(rig.state)).toEqual(Array(4).fill("awaiting-approval"));
  await watch.signal("SIGINT");

  const inbox = (await rig.crew("inbox")).stdout;
  expect(inbox).toContain(`3 files +1 -1 · gates passed · CI not run · no findings · conflicts with ${two}`);
  expect(inbox).toContain(`1 file +1 -1 · gates passed · CI not run · 1 finding (nit) · conflicts with ${one}`);
  expect(inbox).toContain(`no conflict:\n  $ crew approve ${three} ${four}\n`);
  expect((await rig.crew("diff", one, "--stat")).stdout.split("\n")).toEqual([
    " +1  -1  README.md",
    " binary  logo.png",
    " +0  -0  old.txt => new é.txt",
    "3 files +1 -1",
  ]);
  expect(JSON.parse((await rig.crew("diff", two, "--stat", "--json")).stdout)).toMatchObject({ added: 1, removed: 1 });

  expect((await rig.crew("approve", one, two, "--commit", "abcdef0")).stderr).toContain("one ticket");
  writeFileSync(rig.recordPath(two), "{");
  const mixed = await rig.crew("approve", "ENG-99", one, two, three, three.toLowerCase());
  expect(mixed).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining(`2 of 4 did not go through: ENG-99, ${two}`),
  });
  expect([rig.state(one), rig.state(three), github.pullRequests.length]).toEqual(["in-review", "in-review", 2]);

  const printed = [watch.output()];
  for (const args of [
    ["reject", four, "No"],
    ["pause", four],
    ["resume", four],
    ["send", four, "Hi"],
    ["cleanup", four],
  ]) {
    const { exitCode, all } = await rig.crew(...args);
    expect(exitCode, all).toBe(0);
    printed.push(all);
  }
  expect(printed.join("\n")).not.toContain("warning");
});

const itemsOf = (...runs: RunView[]) => inboxOf({ runs, queue: [], damaged: [] } as never);
const changed = { head: "a", change: { from: "base", commit: "a", files: ["x"] } };
const pullRequest = { repository: { host: "h", owner: "o", name: "n" }, number: 1, url: "u" };
const passed = { number: 1, commits: { "acme/shop": "a" }, at: 0, verdicts: [], gates: [{ passed: true }] } as never;

test.each([
  [{ ci: "green" }, "gates passed, CI green"],
  [{}, "gates passed, CI unknown"],
  [{ ci: "green", head: "b" }, "gates not run, CI unknown"],
] as const)("what is not known of the branch's tip is never good: %j", (step, words) => {
  const delivered = run(1, ...STEPS_TO["in-review"], changed, { pullRequest, pushed: "a", rounds: [passed] }, step);
  const phrases = workPhrases(itemsOf(viewRun(delivered))[0].work).map(([text]) => text);
  expect(phrases.join(", ")).toBe(`1 file, ${words}, not reviewed, no overlaps`);
});

const lost = { messages: [{ id: "m", from: "a", text: "Hi", state: "undelivered" as const, at: 0 }] };

test.each([
  ["merged", run(1, ...STEPS_TO["in-review"], merge), []],
  ["being cleaned up", run(1, ...STEPS_TO["awaiting-approval"], (each) => cleanUp(each, because("c", ""))), []],
  ["never launched", unstarted(1, (each) => fail(each, because("f", "", "logs", "retry"))), ["resume"]],
  ["rejected and unchanged", run(1, (each) => stop(each, "rejected", "", "overrule")), ["send", "approve"]],
  ["in review with no commit", run(1, ...STEPS_TO["in-review"]), ["status"]],
  ["owed a message", run(1, lost), ["attach", "send"]],
  ["owed a message, with its agent gone", run(1, lost, { launch: undefined }), ["send"]],
])("the inbox offers only what can work for a run that is %s", (_, each, verbs) => {
  expect(itemsOf(viewRun(each)).flatMap(({ commands }) => commands.map((line) => line.split(" ")[1]))).toEqual(verbs);
});
