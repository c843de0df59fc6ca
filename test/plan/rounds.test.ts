import { expect, test } from "vitest";
import type { Run } from "../../src/domain/run.ts";
import { pause, resume } from "../../src/plan/intents.ts";
import { plan } from "../../src/plan/plan.ts";
import { beginTurn, check, merge } from "../../src/plan/transitions.ts";
import { messagesToCarry } from "../../src/text/prompt.ts";
import { pullRequestBody } from "../../src/text/pull-request.ts";
import { actionsOf, applied, doing, LAUNCH, NOW, policyWith, run, STEPS_TO, seen, stepped, world } from "./world.ts";

const actionsIn = (...args: Parameters<typeof world>) => actionsOf(plan(world(...args), policyWith()));
const after = (before: Run, launch?) => applied(before, actionsIn(undefined, [[before, launch]]));
const round = { number: 1, commits: { "acme/shop": "a" }, at: NOW, verdicts: [] };

test("a worktree that was edited during a pause is inspected again before its gates run", () => {
  const inspection = { commit: "a", uncommitted: [], objections: [] };
  const verifying = run(1, check(), { head: "a", launch: undefined, inspection, rounds: [round] });
  const resumed = stepped(verifying, [pause, resume]);
  expect(actionsIn(undefined, [[after(resumed)]])).toEqual([{ type: "inspect" }]);
});

test("a merged run is cleaned up although its ticket has been deleted, but not while the tracker is silent", () => {
  const merged = run(1, ...STEPS_TO["in-review"], merge, { launch: undefined });
  expect(actionsIn([], [[merged]])).toContainEqual({ type: "cleanup" });
  expect(actionsIn(undefined, [[merged]])).not.toContainEqual({ type: "cleanup" });
});

test("the pull request still describes the change after the agent has reported on fixes", () => {
  const say = (before: Run, summary: string) =>
    after(stepped(before, [beginTurn()]), doing({ kind: "finished", summary }));
  const checked = stepped(say(run(1), "Added the export."), [{ rounds: [round] }]);
  const body = pullRequestBody(say(say(checked, "Fixed the lint."), "Renamed it."), round, String);
  expect(body).toMatch(/Added the export\..*Renamed it\./s);
  expect(body).not.toContain("lint");
});

test.each([
  ["exits", { progress: { stage: "exited", exitCode: 1 } }],
  ["loses its terminal", { terminal: "lost" }],
])("a message is carried again only if the resumed agent %s before it has read its prompt", (_, end) => {
  const messages = [{ id: "m", from: "a", text: "Hello", state: "delivered", at: NOW - 5, launch: 1 }];
  const carried = (activeAt) => {
    const report = { activity: { kind: "working" }, activeAt, sessionId: undefined, received: [] };
    return messagesToCarry(after(run(1, { sessionId: "s", messages }), seen({ report, ...end })).attempt, true).length;
  };
  expect([carried(undefined), carried(NOW)]).toEqual([1, 0]);
});

test.each([
  ["its agent", { phase: "running" }, "running"],
  ["its install step", { phase: "installing" }, "installing"],
])("a script that is killed during %s costs a retry, unless its terminal server went too", (_, phase, stage) => {
  const before = run(1, ...STEPS_TO[stage === "running" ? "working" : "preparing"], {
    launch: { ...LAUNCH, ...phase },
  });
  const lost = (generation) => after(before, seen({ terminal: "lost", progress: { stage }, generation }));
  expect(lost("g")).toMatchObject({ state: { name: "waiting" }, attempt: { retries: 1 } });
  expect(lost(undefined)).toMatchObject({ state: { name: "preparing" }, attempt: { retries: 0 } });
});
