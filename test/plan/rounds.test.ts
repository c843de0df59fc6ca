import { expect, test } from "vitest";
import { freshChecking } from "../../src/domain/round.ts";
import { patched, type Run } from "../../src/domain/run.ts";
import { pause, resume } from "../../src/plan/intents.ts";
import { plan } from "../../src/plan/plan.ts";
import { finished } from "../../src/plan/rounds/changes.ts";
import { messagesToCarry } from "../../src/text/prompt.ts";
import { pullRequestText } from "../../src/text/pull-request.ts";
import { NOW, policyWith, run, seen, world } from "./world.ts";

const actionsIn = (...args: Parameters<typeof world>) =>
  plan(world(...args), policyWith()).work.flatMap(({ actions }) => actions);
const after = (before: Run, launch?) =>
  actionsIn(undefined, [[before, launch]]).reduce((each, { patch = {} }) => patched(each, patch, NOW), before);
const round = { number: 1, commit: "a", at: NOW, verdicts: [] };

test("a worktree that was edited during a pause is inspected again before its gates run", () => {
  const checking = { ...freshChecking({}), inspection: { commit: "a", uncommitted: [] }, rounds: [round] };
  const verifying = run(1, { state: "verifying", turnOver: true, head: "a", launch: undefined, checking });
  const resumed = [pause, resume].reduce((each, intent) => patched(each, intent(each, NOW), NOW), verifying);
  expect(actionsIn(undefined, [[after(resumed)]])).toEqual([{ type: "inspect" }]);
});

test("a merged run is cleaned up although its ticket has been deleted, but not while the tracker is silent", () => {
  const merged = run(1, { state: "in-review", targetStatus: "done", turnOver: true, launch: undefined });
  expect(actionsIn([], [[merged]])).toContainEqual({ type: "cleanup" });
  expect(actionsIn(undefined, [[merged]])).not.toContainEqual({ type: "cleanup" });
});

test("the pull request still describes the change after the agent has reported on fixes", () => {
  const say = (before: Run, words: string) => patched(before, finished(before, words), NOW);
  const checked = { ...say(run(1), "Added the export."), checking: { ...freshChecking({}), rounds: [round] } };
  const { body } = pullRequestText(say(say(checked, "Fixed the lint."), "Renamed it."), round);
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
    return messagesToCarry(after(run(1, { sessionId: "s", messages }), seen({ report, ...end })), true).length;
  };
  expect([carried(undefined), carried(NOW)]).toEqual([1, 0]);
});

test.each([
  ["its agent", { phase: "running" }, "running"],
  ["its install step", { phase: "installing" }, "installing"],
])("a script that is killed during %s costs a retry, unless its terminal server went too", (_, phase, stage) => {
  const before = run(1, {
    state: stage === "running" ? "working" : "preparing",
    launch: { ...run(1).launch, ...phase },
  });
  const lost = (generation) => after(before, seen({ terminal: "lost", progress: { stage }, generation }));
  expect(lost("g")).toMatchObject({ state: "waiting", retries: 1 });
  expect(lost(undefined)).toMatchObject({ state: "preparing", retries: 0 });
});
