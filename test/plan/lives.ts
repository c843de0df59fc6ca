// Generated lives of a run: the real plan and intents, with each action's effect on the record played by hand.
import fc from "fast-check";
import type { Action, Plan, Policy } from "../../src/domain/action.ts";
import { CrewError } from "../../src/domain/errors.ts";
import { causeOf, checkoutOf, isLaunched, lastRound, type Run } from "../../src/domain/run.ts";
import type { World } from "../../src/domain/world.ts";
import { sendBack, withLastRound, withLaunch, withMessages } from "../../src/plan/changes.ts";
import { laterStart } from "../../src/plan/dispatch.ts";
import * as intents from "../../src/plan/intents.ts";
import { withLastWords } from "../../src/plan/last-words.ts";
import { afterLaunchError } from "../../src/plan/launching.ts";
import { plan } from "../../src/plan/plan.ts";
import { owedGroundwork } from "../../src/plan/rounds/groundwork.ts";
import { afterDeliveryError, inReview } from "../../src/plan/rounds/hand-over.ts";
import { afterJobError } from "../../src/plan/rounds/jobs.ts";
import { beginTurn, finish, stop, waitForQuota } from "../../src/plan/transitions.ts";
import { NOW, policyWith, type Step, seen, stepped, ticket, unstarted, worktreeFor, world } from "./world.ts";

/** Mostly the first, so that a life gets somewhere. */
const mostly = (weight: number, usual, ...others) =>
  fc.oneof({ weight, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...others) });

const budget = { minutes: 30 };
const POLICIES = [
  {},
  { team: { tester: {}, reviewer: {} } },
  { delivery: "approve" },
  { team: { lead: {}, tester: {}, reviewer: {} }, orchestrator: { budget, retries: 1, maximumInProgress: 1 } },
].map(policyWith);

const words = (now: number) => ({ id: `m${now}`, from: "a", text: "Hello" });
const INTENTS = {
  pause: intents.pause,
  resume: intents.resume,
  cleanUp: intents.cleanUp,
  approve: intents.overrule(),
  send: (run, now) => intents.send(words(now))(run, now),
  reject: (run, now) => intents.reject(words(now))(run, now),
};

const moment = fc.record({
  afterMs: mostly(2, 500, 4000, 20_000, 70_000, 1_300_000),
  intent: mostly(3, undefined, "pause", "resume", "resume", "send", "send", "approve", "approve", "reject"),
  cleanUp: mostly(150, false, true),
  policy: mostly(25, undefined, ...POLICIES.keys()),
  status: mostly(40, "inProgress", undefined, "todo", "todo", "backlog", "terminal"),
  progress: mostly(
    6,
    { stage: "running" },
    { stage: "opened" },
    { stage: "installing" },
    { stage: "install-failed", exitCode: 1 },
    { stage: "exited", exitCode: 0 },
    { stage: "exited", exitCode: 1 },
  ),
  terminal: mostly(20, "open", "closed", "lost", "unknown"),
  activity: mostly(
    3,
    { kind: "finished", summary: "Done" },
    { kind: "working" },
    { kind: "working" },
    { kind: "asking", question: "?", dialog: false },
    { kind: "out-of-quota" },
    { kind: "errored", message: "no" },
  ),
  quietMs: mostly(2, 0, 3_600_000),
  interactive: mostly(8, true, false),
  job: mostly(3, "ended", "running", "lost"),
  pullRequest: mostly(3, {}, { state: "merged" }, { state: "closed" }, { conflicting: true }, { conflicting: true }),
  diverged: mostly(40, false, true),
  /** How each of the pass's actions turns out. */
  luck: fc.array(mostly(2, "good", "error", "quota", "bad"), { minLength: 3, maxLength: 3 }),
});

function jobResult(run: Run, id: number, luck: string, now: number): Step {
  const { kind, at } = run.attempt.jobs.find((job) => job.id === id);
  if (luck === "error") return afterJobError(run, kind, "no sandbox");
  if (kind === "base-gates") return { baseGates: { test: { fails: luck === "bad", shown: false } } };
  const gate = { name: "test", command: "t", passed: luck !== "bad", ending: "", output: "" };
  if (kind === "gates") return withLastRound(run, { gates: [gate] });
  if (luck === "quota") return waitForQuota(run, "claude", { launchedAt: at }, now);
  if (kind === "lead") return luck === "bad" ? { leadExchanges: [{ question: "?" }] } : { criteria: [] };
  if (luck === "bad") return { failedAnswers: { [kind]: ["?", "?"] } };
  return withLastRound(run, { verdicts: [...lastRound(run).verdicts, { role: kind, summary: "", findings: [] }] });
}

/** What src/engine/actions does to the record. */
function effects(action: Action, run: Run, luck: string, { config }: Policy, now: number): Step[] {
  const { launch, jobs, reported } = run.attempt;
  const error = new CrewError("it broke", luck === "quota" ? { kind: "unavailable" } : {});
  const ended = withLaunch(run, { phase: "ended" });
  switch (action.type) {
    case "change":
    case "admit":
      return [action.patch];
    case "start":
      return [laterStart(action, run, now)];
    case "prepare": {
      if (luck === "error" || luck === "quota") return [afterLaunchError(run, error, config, now)];
      const ready = { ...worktreeFor(run, { test: "t" }), promptWritten: true };
      if (owedGroundwork(run, config)) return [ready];
      const sequence = (launch?.sequence ?? 0) + 1;
      const carried = withMessages(run, ({ state }) => state === "queued" && { state: "sent", launch: sequence });
      return [ready, carried, { launch: { sequence, phase: "opening", at: now, generation: "g" } }];
    }
    case "halt":
      return [launch.exitCode === undefined ? {} : withLastWords(run, launch.exitCode, "Bye"), ended];
    case "deliver":
      return [
        causeOf(run) === "diverged" ? {} : beginTurn(),
        withMessages(
          run,
          ({ id }) => id === action.messageId && { state: luck === "bad" ? "sent" : "delivered", at: now },
        ),
      ];
    case "inspect": {
      if (luck === "error") return [stop(run, "inspection-failed", "it broke")];
      const head = luck === "quota" ? `c${now}` : (checkoutOf(run).head ?? "a");
      const inspection = { commit: head, uncommitted: [], objections: [] };
      return [{ head, inspection, change: { from: "base", commit: head, files: ["a.ts"] } }];
    }
    case "start-job":
      return [{ jobs: [...jobs, { id: now + jobs.length, kind: action.kind, at: now }], started: true }];
    case "end-job":
      return [
        action.collect ? jobResult(run, action.id, luck, now) : {},
        { jobs: jobs.filter(({ id }) => id !== action.id) },
      ];
    case "publish": {
      if (luck === "error") return [afterDeliveryError(run, error, config, now)];
      const pullRequest = { repository: { host: "h", owner: "o", name: "n" }, number: 1, url: "u" };
      return [inReview(run, lastRound(run), "u"), { pushed: action.commit, pullRequest }];
    }
    case "relay":
      return [sendBack(run, "feedback", "Mend it", now), { relayed: action.feedback.map(({ id }) => id) }];
    case "move":
      return [{ reported: { ...reported, status: action.status, movedAt: now, settled: true } }];
    case "roll-back-start":
      return [{ ...ended, jobs: [], worktree: undefined, promptWritten: false }];
    case "cleanup":
      return [{ ...ended, jobs: [] }, finish(run, luck === "error" ? "it cannot be saved" : undefined)];
    default:
      return [];
  }
}

function worldAt(run: Run, at, now: number): World {
  const activeAt = now - at.quietMs;
  const report = { activity: at.activity, activeAt, sessionId: undefined, received: [] };
  const launch = seen({ progress: at.progress, terminal: at.terminal, interactive: at.interactive, report, activeAt });
  const jobs = new Map(run.attempt.jobs.map(({ id }) => [id, at.job]));
  const observation = {
    revision: run.revision,
    fingerprint: undefined,
    launch: isLaunched(run) ? launch : undefined,
    jobs,
  };
  const head = checkoutOf(run).delivery.pushed;
  const pullRequest = {
    state: "open",
    head,
    draft: true,
    ci: "green",
    unheard: [],
    conflicting: false,
    failingChecks: [],
    comments: [],
    ...at.pullRequest,
  };
  const others = [ticket(2, { labels: ["agent-remote"] }), ticket(3, { description: "" })];
  const whole = world(at.status && [ticket(1, { status: at.status }), ...others], [[run]], {
    now,
    observations: new Map([[run.name, observation]]),
    pullRequests: new Map([["u", pullRequest]]),
  });
  return { ...whole, source: whole.source && { ...whole.source, askedAt: now - 10 } };
}

export interface Pass {
  world: World;
  policy: Policy;
  planned: Plan;
  /** Each record that the moment left, with the transition that made it, if one did. */
  records: { run: Run; transition: string | undefined }[];
}

/** Throws at a transition that has no edge. */
function live(firstPolicy: number, moments): Pass[] {
  let [run, now, policy] = [unstarted(1), NOW, POLICIES[firstPolicy]];
  return moments.map((at): Pass => {
    const records: Pass["records"] = [];
    const take = (patch): void => {
      run = stepped(run, [patch], now);
      records.push({ run, transition: patch?.transition?.name });
    };
    now += at.afterMs;
    policy = POLICIES[at.policy] ?? policy;
    try {
      take(INTENTS[at.cleanUp ? "cleanUp" : at.intent]?.(run, now));
    } catch (error) {
      // An intent may be refused.
      if (!(error instanceof CrewError)) throw error;
    }
    take({ divergedRef: at.diverged ? "refs/crew/diverged" : undefined });
    const seenNow = worldAt(run, at, now);
    const planned = plan(seenNow, policy);
    const actions = planned.work.find(({ name }) => name === run.name)?.actions ?? [];
    for (const [index, action] of actions.entries())
      for (const patch of effects(action, run, at.luck[index % 3], policy, now)) take(patch);
    return { world: seenNow, policy, planned, records };
  });
}

export const lives = fc.tuple(fc.nat(POLICIES.length - 1), fc.array(moment, { minLength: 60, maxLength: 60 })).map(
  ([policy, moments]) =>
    () =>
      live(policy, moments),
);
