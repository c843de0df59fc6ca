import fc from "fast-check";
import { expect, test } from "vitest";
import type { Plan } from "../../src/domain/action.ts";
import { NO_REASON } from "../../src/domain/reason.ts";
import { runSchema } from "../../src/domain/run.ts";
import { send } from "../../src/plan/intents.ts";
import { plan } from "../../src/plan/plan.ts";
import { afterJobError } from "../../src/plan/rounds/jobs.ts";
import { check, fail, TRANSITIONS, wait, waitForQuota } from "../../src/plan/transitions.ts";
import { lives } from "./lives.ts";
import {
  actionsOf,
  applied,
  doing,
  LAUNCH,
  NOW,
  policyWith,
  run,
  STARTED,
  STEPS_TO,
  seen,
  stepped,
  ticket,
  unstarted,
  world,
} from "./world.ts";

test("every transition in a run's life has its edge, and leaves a record that opens", () => {
  const taken = new Set();
  fc.assert(
    fc.property(lives, (live) => {
      for (const { run, transition } of live().flatMap(({ records }) => records)) {
        if (transition !== undefined) taken.add(runSchema.parse(run) && transition);
      }
    }),
    { endOnFailure: true },
  );
  expect([...taken].sort()).toEqual(Object.keys(TRANSITIONS).sort());
});

test("no reason's message names a command, since each interface words its remedies", () => {
  const messages = new Set<string>();
  for (const { planned, records } of fc.sample(lives).flatMap((live) => live())) {
    for (const { reason } of [...planned.waits, ...records.map(({ run }) => run.state)]) messages.add(reason.message);
  }
  expect(messages.size).toBeGreaterThan(30);
  expect(
    [...messages].filter((message) => /`crew |\bcrew (send|resume|approve|run|cleanup|attach)\b/.test(message)),
  ).toEqual([]);
});

/** A change holds the time at which it was planned, so times are left out. */
const decisions = ({ work, waits }: Plan) => JSON.stringify({ work, waits }).replace(/\b\d{13}\b/g, "time");

test("until wakeAt, planning again gives the same work and the same waits", () => {
  fc.assert(
    fc.property(lives, fc.nat(99), (live, percent) => {
      for (const { world, policy, planned } of live()) {
        const span = Math.min(planned.wakeAt - world.now, 30 * 86_400_000);
        expect(span).toBeGreaterThan(0);
        for (const ms of [Math.floor((span * percent) / 100), span - 1])
          expect(decisions(plan({ ...world, now: world.now + ms }, policy))).toBe(decisions(planned));
      }
    }),
    { numRuns: 60, endOnFailure: true },
  );
});

const message = (state: string) => ({ messages: [{ id: "m", from: "a", text: "Hello", state, at: NOW }] });
const launching = (phase: string) => run(1, ...STEPS_TO.preparing, { launch: { ...LAUNCH, phase, at: NOW } });
const dialog = doing({ kind: "asking", question: "?", dialog: true });
const round = { number: 1, commits: { "acme/shop": "a" }, at: NOW, verdicts: [], outcome: "passed" };
const cleared = {
  launch: undefined,
  head: "a",
  rounds: [round],
  inspection: { commit: "a", uncommitted: [], objections: [] },
};

test.each([
  ["a stall", run(1), seen(), { stallMinutes: 7 }, NOW + 7 * 60_000],
  [
    "a stall after a nudge",
    run(1, { launch: { ...LAUNCH, nudgedAt: NOW } }),
    seen({ activeAt: STARTED }),
    { stallMinutes: 7 },
    NOW + 7 * 60_000,
  ],
  ["a budget", run(1), seen(), { budget: { minutes: 3 } }, STARTED + 3 * 60_000],
  ["a retry", run(1, { launch: undefined }, (each) => wait(each, NO_REASON, NOW + 900)), undefined, {}, NOW + 900],
  ["a delivery that was put off", run(1, cleared, check(NO_REASON, NOW + 900)), undefined, {}, NOW + 900],
  [
    "an install step's time limit",
    launching("installing"),
    seen({ progress: { stage: "installing" } }),
    { installTimeoutMinutes: 2 },
    NOW + 120_000,
  ],
  ["a terminal that runs nothing", launching("opening"), seen({ progress: { stage: "none" } }), {}, NOW + 60_000],
  ["a message's confirmation", run(1, message("sent")), seen(), {}, NOW + 15_000],
  ["a message that cannot be typed", run(1, check(), message("queued")), dialog, {}, NOW + 60_000],
])("%s sets wakeAt, and is acted on just then", (_, before, launch, orchestrator, time) => {
  const at = (now: number) => plan(world(undefined, [[before, launch]], { now }), policyWith({ orchestrator }));
  expect(at(NOW).wakeAt).toBe(time);
  expect(decisions(at(time - 1))).toBe(decisions(at(NOW)));
  expect(actionsOf(at(time)).filter(({ type }) => type !== "label")).toHaveLength(1);
  expect(decisions(at(time))).not.toBe(decisions(at(NOW)));
});

test("a start that failed sets wakeAt, and is tried again just then", () => {
  const failed = stepped(unstarted(1), [(each) => fail(each, NO_REASON, NOW + 900)]);
  const at = (now: number) => plan(world([ticket(1)], [[failed]], { now }), policyWith());
  const starts = (now: number) => actionsOf(at(now)).some(({ type }) => type === "start");
  expect([at(NOW).wakeAt, starts(NOW + 899), starts(NOW + 900)]).toEqual([NOW + 900, false, true]);
});

test("with nothing timed, there is no time to wake at", () => {
  expect(plan(world([], [[run(1, ...STEPS_TO.paused)]]), policyWith()).wakeAt).toBe(Number.POSITIVE_INFINITY);
});

test("a run that failed while its finished agent stayed open goes on when the agent is sent a message", () => {
  const outOfQuota = (each) => waitForQuota(each, "claude", { launchedAt: NOW }, NOW);
  const failed = run(1, check(), outOfQuota, (each) => afterJobError(each, "reviewer", "no answer file"));
  const asked = stepped(failed, [send({ id: "m", from: "a", text: "Go on" })]);
  const actions = actionsOf(plan(world(undefined, [[asked, doing({ kind: "finished", summary: "" })]]), policyWith()));
  expect([failed.state.name, applied(asked, actions).state.name]).toEqual(["failed", "working"]);
});

test("a lead that is configured while the developer is being launched is not started beside it", () => {
  const installing = stepped(launching("installing"), [{ promptDelivered: false }]);
  const launch = seen({ progress: { stage: "installing" } });
  expect(actionsOf(plan(world(undefined, [[installing, launch]]), policyWith({ team: { lead: {} } })))).toEqual([]);
});
