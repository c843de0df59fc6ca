import type { Round, RoundOutcome } from "../domain/round.ts";
import {
  type Attention,
  costOf,
  type DamagedRun,
  type Message,
  needsPerson,
  patched,
  type Run,
  type RunState,
  tokensUsed,
} from "../domain/run.ts";
import type { DeniedHost, PortBlock } from "../domain/sandbox.ts";
import type { Removal } from "../domain/worktree.ts";
import { caveatsOf, standingRound } from "../plan/rounds/caveats.ts";
import { canOverrule } from "../plan/rounds/changes.ts";
import type { LastQueue } from "../store/queue.ts";
import { isWatching } from "../store/watcher.ts";
import type { Crew } from "../engine/crew.ts";
import { deniedHostsOf } from "../engine/denied.ts";
import { Loop, type Pass } from "../engine/loop.ts";
import { overlapFinder } from "./overlaps.ts";
import { type BulkyLeftovers, expiringLeftovers } from "../engine/rescue/expiry.ts";

/** A run as every interface shows it, and as `--json` prints it. Times are RFC 3339. */
export interface RunView {
  ticket: string;
  title: string;
  url: string;
  run: string;
  state: RunState;
  /** Of the checks of the work that is on offer. */
  outcome: RoundOutcome | undefined;
  /** What whoever takes that work must know, most serious first. */
  caveats: string[];
  reason: string;
  /** `crew approve --anyway` lets it go on. */
  canOverrule: boolean;
  needsPerson: boolean;
  question: string | undefined;
  /** Why a run in `needs-input` needs a person. */
  cause: Attention["cause"] | undefined;
  /** The question is a dialog, which only the terminal can answer. */
  dialog: boolean;
  /** Its cleanup could not save its work. */
  cleanupBlocked: boolean;
  summary: string | undefined;
  model: string;
  host: string;
  repository: string;
  branch: string | undefined;
  worktree: string | undefined;
  head: string | undefined;
  /** Those that the branch's commits change. */
  changedFiles: string[];
  /** Other live runs that change the same files. `conflict` is undefined when git cannot tell. Filled in by `withDetails`. */
  overlaps: { ticket: string; files: string[]; conflict: boolean | undefined }[];
  pullRequest: string | undefined;
  /** The number of the latest round; 0 before the first. */
  round: number;
  rounds: Round[];
  criteria: string[] | undefined;
  spec: string | undefined;
  attempt: number;
  createdAt: string;
  since: string;
  retryAt: string | undefined;
  lastActivityAt: string | undefined;
  ports: PortBlock;
  tokens: number;
  costUsd: number | undefined;
  /** Those that have not reached the agent. */
  messages: Pick<Message, "from" | "text" | "state">[];
  /** The text of an undelivered message, until a later one gets through. */
  lostMessage: string | undefined;
  /** Of the last launch, once it has ended. */
  exitCode: number | undefined;
  lastFailure: Run["lastFailure"];
  removal: Removal | undefined;
  /** Filled in by `withDetails`. */
  deniedHosts: DeniedHost[];
}

export interface QueuedView {
  ticket: string;
  title: string;
  url: string;
  reason: string;
  /** Only a person can end this wait. */
  held: boolean;
  /** It waits for slots that tickets with no run here all hold. */
  crowdedOut?: boolean;
}

export interface CrewView {
  runs: RunView[];
  /** In the order in which they would start. */
  queue: QueuedView[];
  /** When the tracker was last asked. */
  queueAsOf: string | undefined;
  launchesHeld: boolean;
  /** Whether a `crew run --watch` is running. Filled in by `withDetails`. */
  watching?: boolean;
  /** Kept files that are about to be deleted. Filled in by `withDetails`. */
  expiring?: BulkyLeftovers[];
  problems: string[];
  /** Records that cannot be read. They are among the problems too. */
  damaged: readonly DamagedRun[];
}

function time(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString();
}

export function viewRun(run: Run, activeAt?: number): RunView {
  const settled = run.messages.findLast(({ state }) => state === "delivered" || state === "undelivered");
  return {
    ticket: run.ticket.identifier,
    title: run.ticket.title,
    url: run.ticket.url,
    run: run.name,
    state: run.state,
    outcome: standingRound(run)?.outcome,
    caveats: caveatsOf(run),
    reason: run.reason,
    canOverrule: canOverrule(run),
    needsPerson: needsPerson(run),
    question: run.attention?.question,
    cause: run.attention?.cause,
    dialog: run.attention?.dialog ?? false,
    cleanupBlocked: run.cleanup === "blocked",
    summary: run.summary,
    model: run.model,
    host: run.host,
    repository: run.repository,
    branch: run.worktree?.branch,
    worktree: run.worktree?.path,
    head: run.head,
    changedFiles: run.change?.files ?? [],
    overlaps: [],
    pullRequest: run.pullRequest?.url,
    round: run.checking.rounds.at(-1)?.number ?? 0,
    rounds: run.checking.rounds,
    criteria: run.checking.criteria,
    spec: run.checking.spec,
    attempt: run.attempt,
    createdAt: new Date(run.createdAt).toISOString(),
    since: new Date(run.since).toISOString(),
    retryAt: time(run.retryAt),
    lastActivityAt: time(activeAt),
    ports: run.ports,
    tokens: tokensUsed(run.usage),
    costUsd: costOf(run.usage),
    messages: run.messages
      .filter(({ state }) => state !== "delivered")
      .map(({ from, text, state }) => ({ from, text, state })),
    lostMessage: settled?.state === "undelivered" ? settled.text : undefined,
    exitCode: run.launch?.exitCode,
    lastFailure: run.lastFailure,
    removal: run.removal,
    deniedHosts: [],
  };
}

/** Each run as the pass is about to leave it, so that the view is current even when nothing is acting on the plan. */
function currentRuns({ world, plan }: Pass): Run[] {
  const planned = new Map(plan.work.map(({ name, actions }) => [name, actions]));
  return world.runs.map((stored) =>
    (planned.get(stored.name) ?? []).reduce(
      (run, action) => (action.type === "change" ? patched(run, action.patch, world.now) : run),
      stored,
    ),
  );
}

/** `lastQueue` stands in for the plan's own waits while the tracker is unknown. */
export function viewOf(pass: Pass, lastQueue: () => LastQueue): CrewView {
  const { world, plan } = pass;
  const { at, waits } = world.board ? { at: world.board.askedAt, waits: plan.waits } : lastQueue();
  const runs = currentRuns(pass);
  const underWay = new Set(
    runs.filter(({ state }) => state === "preparing" || state === "working").map(({ ticket }) => ticket.id),
  );
  return {
    runs: runs.map((run) => viewRun(run, world.observations.get(run.name)?.launch?.activeAt)),
    queue: waits
      .filter(({ ticket, held }) => held || !underWay.has(ticket.id))
      .map(({ ticket: { identifier, title, url }, ...why }) => ({
        ticket: identifier,
        title,
        url,
        ...why,
      })),
    queueAsOf: time(at),
    launchesHeld: world.launchesHeld,
    damaged: world.damaged,
    problems: [
      ...world.damaged.map(
        ({ name, problem }) => `${problem}. Its worktree is kept; \`crew cleanup ${name}\` saves and clears it.`,
      ),
      ...pass.problems,
      ...pass.failures.map(({ identifier, action, reason }) => `${identifier}: ${action} failed: ${reason}`),
    ],
  };
}

/** Adds what costs a read or a process, and so is not worth having on every pass. */
export async function withDetails(crew: Crew, view: CrewView): Promise<CrewView> {
  const overlapsOf = overlapFinder(crew.branches, view.runs);
  const runs = view.runs.map(async (run) => {
    const [deniedHosts, overlaps] = await Promise.all([deniedHostsOf(crew, run), overlapsOf(run)]);
    return { ...run, deniedHosts, overlaps };
  });
  const expiring = expiringLeftovers(crew, Date.now());
  return { ...view, expiring, watching: await isWatching(crew.stateDir), runs: await Promise.all(runs) };
}

/** The view as of now, without asking the tracker. Its one effect is to import the agents' commits. */
export async function currentView(crew: Crew, only?: string): Promise<CrewView> {
  const scope = only === undefined ? undefined : { name: only };
  const pass = await new Loop(crew, { tracker: false, perform: ["sync"], only: scope }).run();
  const view = await withDetails(crew, viewOf(pass, crew.queue.last));
  return { ...view, runs: view.runs.filter(({ run }) => (only ?? run) === run) };
}
