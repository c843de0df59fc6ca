import fc from "fast-check";
import { expect, test } from "vitest";
import { holdsSlot, type Run, targetStatusOf } from "../../src/domain/run.ts";
import { send } from "../../src/plan/intents.ts";
import { plan } from "../../src/plan/plan.ts";
import { beginTurn, check, retryOrFail } from "../../src/plan/transitions.ts";
import { actionsOf, applied, doing, LAUNCH, NOW, policyWith, run, STEPS_TO, seen, stepped, world } from "./world.ts";

const policy = policyWith();
const actionsFor = (before: Run, launch, changes = {}) =>
  actionsOf(plan(world(undefined, [[before, launch]], changes), policy));
const after = (before: Run, launch, changes = {}) => applied(before, actionsFor(before, launch, changes));
const message = (at: number, state = "queued") => ({ id: "m", from: "a", text: "Hello", state, at });

test("an agent gets exactly its retries, each after twice the wait", () => {
  fc.assert(
    fc.property(fc.nat(6), (retries) => {
      const limits = { ...policy.config.orchestrator, retries };
      const waits: number[] = [];
      let current = run(1);
      while (current.state.name !== "failed") {
        current = stepped(current, [beginTurn(), (each) => retryOrFail(each, "it died", limits, NOW)]);
        if (current.state.name === "waiting") waits.push(current.state.retryAt - NOW);
        expect(holdsSlot(current)).toBe(false);
      }
      expect(waits).toEqual(Array.from({ length: retries }, (_, index) => 30_000 * 2 ** index));
    }),
  );
});

test.each([
  ["a reset to come", NOW + 5000, NOW + 6000],
  ["a reset that passed while no crew was looking", NOW - 5000, NOW - 4000],
  ["a reset from before the launch", NOW - 70_000, NOW + 1_800_000],
  ["no known reset", undefined, NOW + 1_800_000],
])("a quota stop with %s costs no retry", (_, resetsAt, retryAt) => {
  expect(after(run(1), doing({ kind: "out-of-quota", resetsAt }))).toMatchObject({
    state: { name: "waiting", retryAt },
    attempt: { retries: 0 },
  });
});

test("no key is typed while a dialog is open, a message is unconfirmed, or the terminal is in doubt", () => {
  const activities = fc.constantFrom(
    { kind: "working" },
    { kind: "finished", summary: "" },
    { kind: "asking", question: "?", dialog: true },
  );
  fc.assert(
    fc.property(
      activities,
      fc.constantFrom("open", "unknown", "lost"),
      fc.boolean(),
      (activity, terminal, unconfirmed) => {
        const messages = [...(unconfirmed ? [{ ...message(NOW, "sent"), id: "earlier" }] : []), message(NOW)];
        const types = actionsFor(run(1, { messages }), doing(activity, { terminal })).map(({ type }) => type);
        expect(types.includes("deliver")).toBe(activity.kind !== "asking" && terminal === "open" && !unconfirmed);
      },
    ),
  );
});

test("a typed message that is never confirmed is reported, and not typed again", () => {
  const later = after(run(1, { messages: [message(NOW - 20_000, "sent")] }), seen());
  expect(later.attempt.messages).toMatchObject([{ state: "undelivered", text: "Hello" }]);
  expect(actionsFor(later, seen()).map(({ type }) => type)).not.toContain("deliver");
});

test("a message in a launch's prompt is delivered at the agent's first sign, and reported if none comes", () => {
  const carrying = (startedAt: number) =>
    run(1, ({ attempt }) => ({ launch: { ...attempt.launch, startedAt } }), {
      messages: [{ ...message(startedAt, "sent"), launch: 1 }],
    });
  const fate = (before: Run, activeAt?: number) =>
    after(before, seen({ report: { activity: { kind: "working" }, activeAt, received: [] } })).attempt.messages[0]
      .state;
  expect([fate(carrying(NOW)), fate(carrying(NOW - 121_000)), fate(carrying(NOW), NOW)]).toEqual([
    "sent",
    "undelivered",
    "delivered",
  ]);
});

test("an agent that is refused for a token which has been renewed since is resumed at no cost in retries", () => {
  const { state, attempt } = after(run(1), doing({ kind: "errored", message: "401", hasOldLogin: true }));
  expect([state.name, attempt.retries]).toEqual(["preparing", 0]);
});

test("an idle agent that takes no keys is relaunched for its message, not waited on for ever", () => {
  const idle = (at) => run(1, check(), { messages: [message(at)] });
  const blocked = doing({ kind: "asking", question: "Rate this session", dialog: true });
  expect(after(idle(NOW - 1000), blocked).attempt.launch.phase).toBe("running");
  expect(after(idle(NOW - 61_000), blocked).attempt.launch.phase).toBe("ending");
});

test("a merge ends the run's work, even in the middle of a round", () => {
  const pullRequest = { repository: { host: "h", owner: "o", name: "n" }, number: 1, url: "u" };
  const pullRequests = new Map([
    ["u", { state: "merged", head: "a", conflicting: false, failingChecks: [], comments: [] }],
  ]);
  const before = run(1, check(), { head: "b", pullRequest, launch: undefined });
  const merged = after(before, undefined, { pullRequests });
  expect([targetStatusOf(merged), holdsSlot(merged), actionsFor(merged, undefined, { pullRequests })]).toEqual([
    "done",
    false,
    [],
  ]);
});

const SHORT = { resources: new Map([["local", { memoryMegabytes: 100, disks: [] }]]) };
const FINISHED = { kind: "finished", summary: "" } as const;
const later = (minutes: number) => ({ now: NOW + minutes * 60_000 });
const usedAt = (minutes: number) => ({ launch: { ...LAUNCH, usedAt: later(minutes).now } });

test.each([
  ["29 minutes on", "in-review", {}, later(29), false],
  ["30 minutes on", "in-review", {}, later(30), true],
  ["30 minutes on, awaiting approval", "awaiting-approval", {}, later(30), true],
  ["that a person used meanwhile", "in-review", usedAt(5), later(34), false],
  ["whose conversation cannot be resumed", "in-review", { sessionId: undefined }, later(99), false],
  ["that has a message to take", "in-review", { messages: [message(NOW)] }, later(99), false],
  ["at once when memory is short", "in-review", {}, SHORT, true],
  ["that a person is using while memory is short", "in-review", usedAt(0), SHORT, false],
] as const)("closing a finished agent %s", (_, state, step, changes, closes) => {
  const idle = run(1, ...STEPS_TO[state], { sessionId: "s" }, step);
  expect(actionsFor(idle, doing(FINISHED), changes).some(({ type }) => type === "close-idle")).toBe(closes);
});

test.each([
  [{ progress: { stage: "running" } }, "running"],
  [{ progress: { stage: "none" }, terminal: "closed" }, "ending"],
] as const)("reopening an agent for a person leaves the run as it is: %j", (observed, phase) => {
  const before = run(1, ...STEPS_TO["in-review"], { launch: { ...LAUNCH, phase: "opening", reopened: true } });
  expect(after(before, seen(observed))).toMatchObject({ state: before.state, attempt: { launch: { phase } } });
});

test("a message past the limit is refused", () => {
  expect(() => send({ id: "m", from: "a", text: "x".repeat(100_001) })(run(1), NOW)).toThrow("100000 characters");
});
