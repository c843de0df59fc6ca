import { expect, test } from "vitest";
import { checkoutOf, deliveryOf, lastRound } from "../../src/domain/run.ts";
import { nextMessage } from "../../src/plan/messages.ts";
import { plan } from "../../src/plan/plan.ts";
import { INSTALL_STEP } from "../../src/plan/rounds/gates.ts";
import { check, deliver, stop } from "../../src/plan/transitions.ts";
import { actionsOf, applied, NOW, policyWith, run, stepped, worktreeFor, world } from "./world.ts";

const GATES = { lint: "npm run lint", test: "npm test" };

/** A finished turn at the commit `a`, inspected and in its first round. */
function inRound(round = {}, patch = {}, gates = {}) {
  return run(1, check(), (each) => worktreeFor(each, gates), {
    launch: undefined,
    head: "a",
    change: { from: "base", commit: "a", files: ["a.ts"] },
    inspection: { commit: "a", uncommitted: [], objections: [] },
    rounds: [{ number: 1, commits: { "acme/shop": "a" }, at: NOW, verdicts: [], ...round }],
    ...patch,
  });
}

/** What one plan does: its actions other than changes, and the run after those changes. */
function outcomeFor(before, config = {}, changes = {}) {
  const actions = actionsOf(plan(world(undefined, [[before]], changes), policyWith(config)));
  const after = applied(before, actions);
  return {
    ...after.attempt.checking,
    ...deliveryOf(after),
    actions: actions.filter((action) => !("patch" in action)),
    state: after.state.name,
    code: after.state.reason.code,
    outcome: lastRound(after).outcome,
    sent: nextMessage(after)?.text,
    baseGates: checkoutOf(after).baseGates,
  };
}

const cleared = (outcome) => ({ state: "verifying", outcome, sent: undefined, roundsUsed: 0, actions: [] });
const sentBack = (words, roundsUsed) => ({
  state: "verifying",
  code: "sent-back",
  outcome: "failed",
  sent: expect.stringMatching(words),
  roundsUsed,
});
const stopped = (code) => ({ state: "needs-input", code, sent: undefined, actions: [] });
const starts = (...kinds) => ({ outcome: undefined, actions: kinds.map((kind) => ({ type: "start-job", kind })) });

const passes = (name) => ({ name, command: GATES[name], passed: true, ending: "exit code 0", output: "" });
const fails = (name, cannotRun?) => ({
  ...passes(name),
  command: GATES[name] ?? "npm ci",
  passed: false,
  output: `${name} output`,
  cannotRun,
});
const onBase = (result) => ({ baseGates: { test: { fails: false, shown: false, ...result } } });

test.each([
  ["not yet run are started", undefined, {}, { actions: [{ type: "start-job", kind: "gates", gates: GATES }] }],
  ["that are running are waited for", undefined, { jobs: [{ id: 1, kind: "gates", at: NOW }] }, starts()],
  ["that all pass clear the round", [passes("lint"), passes("test")], {}, cleared("passed")],
  [
    "that fail are tried on the base, with those that they may depend on",
    [passes("lint"), fails("test")],
    {},
    { actions: [{ kind: "base-gates", gates: GATES }] },
  ],
  ["that fail only here go back, and cost a round", [fails("test")], onBase({}), sentBack(/test output/, 1)],
  [
    "that fail on the base too go back once, at no cost",
    [fails("test")],
    onBase({ fails: true }),
    { ...sentBack(/fails without your change too/, 0), baseGates: { test: { shown: true } } },
  ],
  [
    "whose failure on the base has been shown leave it unverified",
    [fails("test")],
    onBase({ fails: true, shown: true }),
    cleared("unverified"),
  ],
  [
    "with a new failure beside an inherited one cost a round",
    [fails("lint"), fails("test")],
    { baseGates: { lint: { fails: false, shown: true }, test: { fails: true, shown: true } } },
    sentBack(/^(?!.*test output).*lint output/s, 1),
  ],
  [
    "that the change has made unable to run are never excused by the base",
    [fails("test", "not found")],
    onBase({ fails: true, shown: true }),
    sentBack(/test output/, 1),
  ],
  [
    "that can run neither here nor on the base ask for a person",
    [fails("test", "not found")],
    onBase({ fails: true, cannotRun: true }),
    stopped("broken-set-up"),
  ],
  [
    "whose install fails on the base too ask for a person",
    [fails(INSTALL_STEP, "exit code 1")],
    { baseGates: { [INSTALL_STEP]: { fails: false, shown: false, cannotRun: true } } },
    stopped("broken-set-up"),
  ],
  [
    "whose install the change has broken go back",
    [fails(INSTALL_STEP, "exit code 1")],
    { baseGates: { [INSTALL_STEP]: { fails: false, shown: false } } },
    sentBack(/npm ci/, 1),
  ],
  [
    "that fail in the last round ask for a person",
    [fails("test")],
    { ...onBase({}), roundsUsed: 2 },
    stopped("out-of-rounds"),
  ],
  [
    "that fail in the one round that the ticket allows ask for a person",
    [fails("test")],
    { ...onBase({}), request: { rounds: 1 } },
    stopped("out-of-rounds"),
  ],
])("gates %s", (_, gates, patch, expected) => {
  expect(outcomeFor(inRound({ gates }, patch, GATES), { team: { maxRounds: 3 } })).toMatchObject(expected);
});

test.each([
  ["a new commit adds a failure", "z", ["FAIL a", "FAIL b"], sentBack(/not in the same way.*FAIL b/s, 1)],
  ["a new commit leaves what was shown", "z", ["FAIL a", "building"], cleared("unverified")],
  ["the same commit prints something else", "a", ["FAIL b"], cleared("unverified")],
])("an inherited failure that has been shown, when %s", (_, earlier, onlyHere, expected) => {
  const round = (commit, lines) => ({
    commits: { "acme/shop": commit },
    at: NOW,
    verdicts: [],
    gates: [{ ...fails("test"), difference: { onlyHere: lines, onlyOnBase: [] } }],
  });
  const rounds = [
    { number: 1, ...round(earlier, ["FAIL a"]), outcome: "failed" },
    { number: 2, ...round("a", onlyHere) },
  ];
  expect(outcomeFor(inRound({}, { rounds, ...onBase({ fails: true, shown: true }) }, GATES))).toMatchObject(expected);
});

test("a repository with no gates is cleared as having none, not as passed", () => {
  expect(outcomeFor(inRound())).toMatchObject(cleared("no gates"));
});

const PUBLISHES = { actions: [{ type: "publish", commit: "a" }] };
const HELD = { state: "awaiting-approval", actions: [] };

test.each([
  ["passed", "is published", {}, {}, PUBLISHES],
  ["passed", "waits for approval when that is asked for", { delivery: "approve" }, {}, HELD],
  ["passed", "is published once approved", { delivery: "approve" }, { approved: "a" }, PUBLISHES],
  ["passed", "is not covered by another commit's approval", { delivery: "approve" }, { approved: "b" }, HELD],
  ["passed", "stays local when that is asked for", { delivery: "branch" }, {}, { state: "in-review", actions: [] }],
  ["passed", "is not published once rejected", {}, { rejected: "a" }, stopped("rejected")],
  ["passed", "says nothing of a later commit", {}, { head: "b" }, { actions: [{ type: "inspect" }] }],
  ["unverified", "is held when that is asked for", { gates: { whenBaseFails: "hold" } }, {}, HELD],
  ["failed", "is followed by a new one", {}, {}, { rounds: [{ number: 1 }, { number: 2 }], actions: [] }],
])("a round that is %s %s", (outcome, _, config, patch, expected) => {
  expect(outcomeFor(inRound({ outcome }, patch), config)).toMatchObject(expected);
});

const verdict = (role, ...severities) => ({
  role,
  summary: "",
  findings: severities.map((severity) => ({ severity, message: `a ${severity} fault` })),
});
const BOTH = { tester: {}, reviewer: {} };
const REVIEWER = { reviewer: {}, fixThreshold: "major", maxRounds: 3 };

test.each([
  ["are asked of both judges at once", BOTH, [], {}, starts("tester", "reviewer")],
  ["are asked only of the judge that owes one", BOTH, [verdict("tester", "critical")], {}, starts("reviewer")],
  [
    "are asked of a reviewer that only the ticket names",
    {},
    [],
    { request: { reviewer: "codex" } },
    starts("reviewer"),
  ],
  ["with no findings clear the round", BOTH, [verdict("tester"), verdict("reviewer")], {}, cleared("passed")],
  [
    "with findings under the threshold clear the round",
    REVIEWER,
    [verdict("reviewer", "nit", "minor")],
    {},
    cleared("passed"),
  ],
  [
    "with a finding at the threshold send back only that",
    REVIEWER,
    [verdict("reviewer", "nit", "major")],
    {},
    sentBack(/^(?!.*a nit fault).*a major fault/s, 1),
  ],
  [
    "follow a lower threshold",
    { ...REVIEWER, fixThreshold: "nit" },
    [verdict("reviewer", "nit")],
    {},
    sentBack(/a nit fault/, 1),
  ],
  [
    "of two judges go back together, as one round",
    BOTH,
    [verdict("tester", "critical"), verdict("reviewer", "critical")],
    {},
    sentBack(/tester found.*reviewer found/s, 1),
  ],
  [
    "with faults in the last round ask for a person",
    REVIEWER,
    [verdict("reviewer", "major")],
    { roundsUsed: 2 },
    stopped("out-of-rounds"),
  ],
  [
    "are asked for again after one unusable answer",
    REVIEWER,
    [],
    { failedAnswers: { reviewer: ["?"] } },
    starts("reviewer"),
  ],
  [
    "that never come are no pass",
    REVIEWER,
    [],
    { failedAnswers: { reviewer: ["?", "?"] } },
    { ...stopped("no-verdict"), outcome: undefined },
  ],
])("verdicts %s", (_, team, verdicts, patch, expected) => {
  expect(outcomeFor(inRound({ gates: [passes("test")], verdicts }, patch), { team })).toMatchObject(expected);
});

const pullRequest = { repository: { host: "h", owner: "o", name: "n" }, number: 1, url: "u" };
const RED = { failingChecks: [{ name: "ci", summary: "" }] };
const COMMENTED = { comments: [{ id: "7", author: "b", text: "Rename it" }] };
const QUIET = { state: "in-review", actions: [] };
const relays = (...ids) => ({ actions: [{ type: "relay", feedback: ids.map((id) => ({ id })) }] });
const leftRed = (each) => stop(each, "pull-request-red", "it is red");

test.each([
  ["that is green is left alone", {}, {}, QUIET],
  ["that cannot be read is left alone", undefined, {}, QUIET],
  [
    "has all its feedback relayed at once",
    { ...RED, ...COMMENTED, conflicting: true },
    {},
    relays("check a ci", "comment 7", "conflict a"),
  ],
  ["has no comment relayed twice", COMMENTED, { relayed: ["comment 7"] }, QUIET],
  ["has only what is new relayed", { ...RED, ...COMMENTED }, { relayed: ["comment 7"] }, relays("check a ci")],
  ["has a check that fails again on a new commit relayed", RED, { relayed: ["check older ci"] }, relays("check a ci")],
  [
    "has only comments relayed while it shows another commit",
    { ...RED, ...COMMENTED, conflicting: true, head: "b" },
    { lookedAtHead: "b" },
    relays("comment 7"),
  ],
  [
    "that someone else pushed to is caught up with first",
    { ...COMMENTED, head: "b" },
    {},
    { actions: [{ type: "catch-up", head: "b" }] },
  ],
  [
    "that the agent left failing asks for a person",
    RED,
    { relayed: ["check a ci"] },
    { ...stopped("pull-request-red"), relayed: [] },
  ],
  [
    "that the agent left in conflict asks for a person",
    { conflicting: true },
    { relayed: ["conflict a"] },
    stopped("pull-request-red"),
  ],
  ["that turns green by itself needs that person no more", {}, leftRed, QUIET],
  ["that stays red still needs that person", RED, leftRed, { state: "needs-input", actions: [{ type: "notify" }] }],
  ["has feedback relayed on the last try", COMMENTED, { feedbackTries: 1 }, relays("comment 7")],
  ["with more feedback than tries asks for a person", COMMENTED, { feedbackTries: 2 }, stopped("out-of-tries")],
  ["that is merged ends the work, whatever is open", { ...RED, state: "merged" }, {}, { ...QUIET, merged: true }],
  [
    "that is closed pauses the run, and takes its approval with it",
    { state: "closed" },
    { approved: "a" },
    { state: "paused", pullRequest: undefined, approved: undefined },
  ],
])("a pull request %s", (_, seen, step, expected) => {
  const ci = (seen?.head ?? "a") === "a" ? "green" : "pending";
  const told = ({ attempt }) => ({ pushed: "a", pullRequest, ci, reported: { ...attempt.reported, ready: "a" } });
  const delivered = stepped(inRound({ outcome: "passed" }), [deliver("a", "u"), told, step]);
  const quiet = { conflicting: false, failingChecks: [], comments: [], unheard: [] };
  const green = { state: "open", head: "a", draft: true, ci: "green", ...quiet };
  const pullRequests = new Map(seen ? [["u", { ...green, ...seen }]] : []);
  expect(outcomeFor(delivered, { team: { maxFeedbackTries: 2 } }, { pullRequests })).toMatchObject(expected);
});
