import { resolveConfig } from "../../src/config/schema.ts";
import type { Policy } from "../../src/domain/action.ts";
import { freshChecking } from "../../src/domain/round.ts";
import type { Run } from "../../src/domain/run.ts";
import type { Ticket } from "../../src/domain/ticket.ts";
import type { LaunchObservation, World } from "../../src/domain/world.ts";

export const NOW = 1_800_000_000_000;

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

/** A run whose agent is working. */
export function run(number: number, changes: Partial<Run> = {}): Run {
  const { id, identifier, title, url } = ticket(number);
  const name = identifier.toLowerCase();
  return {
    name,
    revision: 7,
    ticket: { id, identifier, title, url },
    repository: "acme/shop",
    host: "local",
    model: "claude",
    createdAt: NOW - 60_000,
    ports: { first: 21_000, count: 10 },
    state: "working",
    reason: "",
    since: NOW - 60_000,
    retries: 0,
    attempt: 1,
    targetStatus: "inProgress",
    reported: { status: "inProgress", movedAt: NOW - 50_000, settled: true, label: "working" },
    worktree: { run: name, clone: "/dev/acme/shop", path: `/dev/acme/shop-${name}`, branch: `a-${name}` },
    worked: true,
    installed: true,
    briefed: true,
    launch: { sequence: 1, phase: "running", at: NOW - 60_000, startedAt: NOW - 59_000, generation: "g" },
    messages: [],
    introduced: true,
    turnOver: false,
    allowedHosts: [],
    jobs: [],
    checking: freshChecking({}),
    usage: [],
    measuredAt: NOW,
    workedMs: 0,
    ...changes,
  };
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
    board: tickets && {
      askedAt: NOW - 10,
      tickets: new Map(tickets.map((each) => [each.id, each])),
      followed: new Set(runs.map(([each]) => each.ticket.id)),
      messages: new Map(),
    },
    observations: new Map(
      runs.map(([each, launch]) => [
        each.name,
        { revision: each.revision, fingerprint: undefined, launch, jobs: new Map() },
      ]),
    ),
    pullRequests: new Map(),
    hosts: new Map([["local", true]]),
    models: new Map(Object.entries({ claude: free, codex: free })),
    resources: { memoryMegabytes: 8000, disks: [{ path: "/state", megabytes: 50_000 }] },
    runnerDisks: new Map(),
    launchesHeld: false,
    setbacks: new Map(),
    notedHolds: new Map(),
    ...changes,
  };
}
