import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runPaths } from "../src/domain/run-paths.ts";
import { createRig, type RigOptions } from "../test/support/crew-rig.ts";
import { CREW_BIN, createMachine, PROJECT_ROOT, writeFile } from "../test/support/machine.ts";

export const LINEAR_LATENCY_MS = 100;
const FETCH_DELAY_SECONDS = 0.2;
const FILES_A_FOLDER = 100;
const FLOOR_TRIES = 5;

export interface BenchOptions extends RigOptions {
  /** How many files of 1 KB the repository has, beside any `files`. */
  fileCount?: number;
}

function sourceFiles(count: number): Record<string, string> {
  const path = (index: number) => `src/${Math.floor(index / FILES_A_FOLDER)}/${index}.txt`;
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [path(index), randomBytes(512).toString("hex")]),
  );
}

export async function until(what: string, holds: () => unknown, patienceMs = 300_000): Promise<void> {
  const deadline = Date.now() + patienceMs;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}`);
    await sleep(50);
  }
}

async function createBench(machine, { fileCount = 200, files, linear, config = {} }: BenchOptions) {
  const rig = await createRig(machine, {
    files: { ...sourceFiles(fileCount), ...files },
    linear: { latencyMs: LINEAR_LATENCY_MS, ...linear },
    config: { orchestrator: { maximumInProgress: 32, pullRequestPollSeconds: 30 } },
  });
  rig.configure(config);
  const { clone } = rig.repository;
  await machine.git(clone, "config", "remote.origin.uploadpack", `sleep ${FETCH_DELAY_SECONDS}; git-upload-pack`);
  machine.program("agent", `#!/bin/sh\n: >"${rig.probe}/$CREW_TICKET"\nexec sleep 86400\n`);
  // `tmux new-window` needs a session, so crew and the floor both find one.
  const startTmux = () => machine.tmux("new-session", "-d", "-s", "groundcrew", "sleep", "86400");
  await startTmux();
  let filed: string[] = [];

  async function succeed(argv: string[]) {
    const result = await machine.run(argv);
    if (result.exitCode !== 0) throw new Error(`${argv.join(" ")}: ${result.all}`);
    return result;
  }

  /** The clock starts once the program does: forking this large process would pad baseline and measurement alike. */
  async function time(argv: string[]): Promise<number> {
    const running = succeed(argv);
    const from = performance.now();
    await running;
    return performance.now() - from;
  }

  function addTickets(count: number): string[] {
    const tickets = Array.from({ length: count }, () => rig.addTicket());
    filed.push(...tickets);
    return tickets;
  }

  /** Waits for the tickets' agents, and gives the time at which the last of them started. */
  async function startedAt(tickets: string[]): Promise<number> {
    const marks = tickets.map((ticket) => join(rig.probe, ticket));
    await until(`the agents of ${tickets.join(", ")} have started`, () => marks.every(existsSync));
    return Math.max(...marks.map((mark) => statSync(mark).mtimeMs));
  }

  /** Back to no tickets, runs, worktrees or proxy. No crew may be running. */
  async function reset(): Promise<void> {
    for (const ticket of filed) rig.linear.purge(ticket);
    filed = [];
    await machine.tmux("kill-server");
    const ofRuns = ["runs", "work", "egress", "spares"].map((name) => join(machine.stateDir, name));
    // The proxy writes there until it finds its settings gone.
    await until("the state is gone", async () => (await machine.run(["rm", "-rf", ...ofRuns])).exitCode === 0);
    const script = `rm -rf "$1"-* "$1/.git/worktrees" && cd "$1" &&
      git for-each-ref --format='delete %(refname)' | grep -v -e /main$ -e /HEAD$ | git update-ref --stdin`;
    await succeed(["sh", "-c", script, "sh", clone]);
    await until("tmux has started again", async () => (await startTmux()).exitCode === 0);
  }

  /** Files tickets and runs the command. Gives the time from its start until the last agent's, then resets. */
  async function timeLaunch(count: number, argv: string[]): Promise<number> {
    const tickets = addTickets(count);
    const running = succeed(argv);
    const from = Date.now();
    try {
      await running;
      return (await startedAt(tickets)) - from;
    } finally {
      await reset();
    }
  }

  /** Raw `git worktree add` can fail on meeting another's half-written record. Such a sample is taken again. */
  function timeFloor(count: number, tries = FLOOR_TRIES): Promise<number> {
    const floor = timeLaunch(count, [process.execPath, join(PROJECT_ROOT, "bench/floor.cjs"), rig.linear.url, clone]);
    return tries > 1 ? floor.catch(() => timeFloor(count, tries - 1)) : floor;
  }

  /** Leaves this many agents working, with room for no more. */
  async function startRuns(count: number): Promise<string[]> {
    rig.configure({ orchestrator: { maximumInProgress: count } });
    const tickets = addTickets(count);
    await succeed([process.execPath, CREW_BIN, "run"]);
    await startedAt(tickets);
    return tickets;
  }

  /** Finished runs, each a copy of the ticket's under a name of its own, which ended one an hour. */
  function addHistory(count: number, ticket: string): void {
    const tokens = { input: 1000, output: 200, cacheRead: 0, cacheWrite: 0 };
    const usage = [{ role: "developer", model: "scripted", day: "2026-01-01", ...tokens }];
    const live = JSON.parse(readFileSync(rig.recordPath(ticket), "utf8"));
    const attempt = { ...live.attempt, launch: undefined };
    const done = { ...live, attempt, checkouts: [{ ...live.checkouts[0], worktree: undefined }], usage };
    for (let index = 1; index <= count; index++) {
      const name = `old-${index}`;
      const since = live.state.since - index * 3_600_000;
      const state = { ...live.state, name: "done", since };
      const run = { ...done, name, state, ticket: { ...done.ticket, id: name, identifier: name.toUpperCase() } };
      const folder = join(machine.stateDir, "history", name, String(run.createdAt));
      writeFile(join(folder, "run.json"), JSON.stringify(run));
      utimesSync(folder, new Date(since), new Date(since));
    }
  }

  /** Commits all that is in the run's worktree to its private store, as its agent would. Gives the commit. */
  async function commitAsAgent(ticket: string): Promise<string> {
    const store = runPaths(machine.stateDir, ticket.toLowerCase()).gitStore;
    const git = (...args: string[]) => machine.git(rig.worktree(ticket), `--git-dir=${store}`, ...args);
    await git("add", "--all");
    await git("commit", "--quiet", "--allow-empty", "--message", "Work");
    return git("rev-parse", "HEAD");
  }

  return {
    ...rig,
    startRuns,
    addHistory,
    commitAsAgent,
    succeed,
    time,
    addTickets,
    startedAt,
    reset,
    timeLaunch,
    timeFloor,
  };
}

export type Bench = Awaited<ReturnType<typeof createBench>>;

/**
 * The tests' rig with a Linear that takes 100 ms a request, 200 ms added to each fetch, files of 1 KB, the sandbox on,
 * and an agent that only records when it starts.
 */
export async function withBench<T>(options: BenchOptions, work: (bench: Bench) => Promise<T>): Promise<T> {
  const machine = createMachine();
  // The agents and the watch are in no process group that Ctrl-C reaches.
  const interrupt = () => machine.dispose().finally(() => process.exit(130));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    return await work(await createBench(machine, options));
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    await machine.dispose();
  }
}
