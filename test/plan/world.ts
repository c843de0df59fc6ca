import { resolveConfig } from "../../src/config/schema.ts";
import type { Action, Plan, Policy } from "../../src/domain/action.ts";
import type { Activity } from "../../src/domain/agent.ts";
import { firstAttempt } from "../../src/domain/attempt.ts";
import { newCheckout } from "../../src/domain/checkout.ts";
import { patched, type RunPatch } from "../../src/domain/patch.ts";
import { NO_REASON } from "../../src/domain/reason.ts";
import { newRun, type Run } from "../../src/domain/run.ts";
import type { RunState } from "../../src/domain/state.ts";
import type { Ticket } from "../../src/domain/ticket.ts";
import type { LaunchObservation, World } from "../../src/domain/world.ts";
import { triage } from "../../src/plan/candidates.ts";
import {
  ask,
  awaitApproval,
  beginTurn,
  check,
  cleanUp,
  deliver,
  fail,
  finish,
  isAllowed,
  pause,
  relaunch,
  wait,
} from "../../src/plan/transitions.ts";

export const NOW = 1_800_000_000_000;
export const STARTED = NOW - 60_000;

export function policyWith(overrides: object = {}): Policy {
  const raw = {
    tickets: { directory: "/tickets" },
    workspace: { projectDir: "/dev", knownRepositories: ["acme/shop", "acme/api"] },
    ...overrides,
  };
  const config = resolveConfig(raw, { directory: "/config", home: "/home/a" });
  return { config, machine: "a@laptop", startedAt: NOW - 1000, watching: true };
}

export function ticket(number: number, changes: Partial<Ticket> = {}): Ticket {
  return {
    id: `id-${number}`,
    identifier: `ENG-${number}`,
    title: "A ticket",
    description: "In acme/shop",
    url: "https://tracker.example/ticket",
    status: "todo",
    statusName: "Todo",
    labels: ["agent-claude"],
    priority: 0,
    createdAt: number,
    hasChildren: false,
    blockers: [],
    onBoard: true,
    ...changes,
  };
}

/** A change to a run, or what makes one from the run as it then is. */
export type Step = RunPatch | undefined | ((run: Run, now: number) => RunPatch | undefined);

/** Takes the steps in turn and, like the engine, refuses a transition that has no edge. */
export function stepped(before: Run, steps: Step[], now = NOW): Run {
  return steps.reduce<Run>((each, step) => {
    const patch = (typeof step === "function" ? step(each, now) : step) ?? {};
    if (patch.transition && !isAllowed(each, patch.transition))
      throw new Error(`${patch.transition.name} does not lead from ${each.state.name}`);
    return patched(each, patch, now);
  }, before);
}

/** A run that has its slot, and nothing else yet. */
export function unstarted(number: number, ...steps: Step[]): Run {
  const { id, identifier, title, url } = ticket(number);
  const choices: Parameters<typeof newRun>[0] = {
    name: identifier.toLowerCase(),
    source: "files",
    ticket: { id, identifier, title, url },
    host: "local",
    ports: { first: 21_000, count: 10 },
    attempt: firstAttempt("claude"),
    checkouts: [newCheckout("acme/shop")],
  };
  return stepped(newRun(choices, STARTED), steps, STARTED);
}

export const LAUNCH = { sequence: 1, phase: "running", at: STARTED, startedAt: STARTED, generation: "g" } as const;

export function worktreeFor({ name }: Run, gates: Record<string, string> = {}): RunPatch {
  return {
    worktree: { run: name, clone: "/dev/acme/shop", path: `/dev/acme/shop-${name}`, branch: `a-${name}` },
    base: { remote: "origin", branch: "main", commit: "base", settings: { copy: [], gates } },
  };
}

/** A run whose agent began working a minute ago, and then took these steps. */
export function run(number: number, ...steps: Step[]): Run {
  const flags = { started: true, promptWritten: true, promptDelivered: true, worked: true, installed: true };
  const reported = { status: "inProgress", movedAt: NOW - 50_000, settled: true, label: "working" } as const;
  const working = { ...flags, ...beginTurn(), reported, launch: LAUNCH, measuredAt: NOW };
  return unstarted(number, (each) => worktreeFor(each), working, ...steps);
}

/** The steps from `working` to each state that people see. */
export const STEPS_TO: Record<RunState, Step[]> = {
  preparing: [{ launch: undefined }, relaunch(NO_REASON)],
  working: [],
  "needs-input": [(each) => ask(each, { cause: "question", question: "Which?" }, NO_REASON)],
  verifying: [check()],
  "awaiting-approval": [check(), awaitApproval("passed")],
  "in-review": [check(), deliver("a", "pushed")],
  waiting: [{ launch: undefined }, (each) => wait(each, NO_REASON, NOW + 1)],
  paused: [{ launch: undefined }, (each) => pause(each, "paused", "")],
  failed: [{ launch: undefined }, (each) => fail(each, NO_REASON)],
  done: [{ launch: undefined }, (each) => cleanUp(each, NO_REASON), (each) => finish(each, undefined)],
};

export function actionsOf({ work }: Plan): Action[] {
  return work.flatMap(({ actions }) => actions);
}

/** The run once the changes among these actions are made. */
export function applied(before: Run, actions: Action[]): Run {
  return stepped(
    before,
    actions.flatMap((action) => ("patch" in action ? action.patch : [])),
  );
}

export function seen(changes: Partial<LaunchObservation> = {}): LaunchObservation {
  return {
    progress: { stage: "running" },
    terminal: "open",
    generation: "g",
    interactive: true,
    report: { activity: { kind: "working" }, activeAt: NOW, sessionId: undefined, received: [] },
    activeAt: NOW,
    ...changes,
  };
}

export function doing(activity: Activity, changes: Partial<LaunchObservation> = {}): LaunchObservation {
  return seen({ report: { activity, activeAt: NOW, sessionId: undefined, received: [] }, ...changes });
}

const { config } = policyWith();

export function world(
  tickets: Ticket[] | undefined,
  runs: [Run, LaunchObservation?][] = [],
  changes: Partial<World> = {},
): World {
  const free = { installed: true, sessionUse: undefined };
  return {
    now: NOW,
    runs: runs.map(([each]) => each),
    damaged: [],
    source: tickets && {
      askedAt: NOW - 10,
      tickets: new Map(tickets.map((each) => [each.id, each])),
      followed: new Set(runs.map(([each]) => each.ticket.id)),
      messages: new Map(),
      ...triage(tickets, config),
    },
    observations: new Map(
      runs.map(([each, launch]) => [
        each.name,
        { revision: each.revision, fingerprint: undefined, launch, jobs: new Map() },
      ]),
    ),
    pullRequests: new Map(),
    hosts: new Map([["local", true]]),
    agents: new Map(Object.entries({ claude: free, codex: free })),
    resources: new Map([["local", { memoryMegabytes: 8000, disks: [{ path: "/state", megabytes: 50_000 }] }]]),
    launchesHeld: false,
    setbacks: new Map(),
    notedHolds: new Map(),
    toldHolds: new Map(),
    ...changes,
  };
}
