import { patched } from "../domain/patch.ts";
import type { Reason } from "../domain/reason.ts";
import { type DamagedRun, isIn, isLaunched, type Run, runName } from "../domain/run.ts";
import { deniedHostsOf, keptDenials } from "../engine/denied.ts";
import { Loop, type Pass, problemsOf } from "../engine/loop.ts";
import { readScreen } from "../engine/output.ts";
import { type BulkyLeftovers, expiringLeftovers } from "../engine/rescue/expiry.ts";
import { lastLines } from "../os/text.ts";
import { isWatching } from "../store/watcher.ts";
import { withCommands } from "../text/remedies.ts";
import type { Crew } from "./crew.ts";
import { overlapFinder } from "./overlaps.ts";
import { type RunView, time, viewRun } from "./run-view.ts";
import { findFinishedRun, findRun, refuseUnknownRun } from "./runs.ts";

export type { RunView };

export interface QueuedView {
  ticket: string;
  title: string;
  url: string;
  /** With the commands that would help. */
  reason: string;
  why: Reason;
  /** Only a person can end this wait. */
  held: boolean;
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
  /** Those of a watching crew too. */
  problems: string[];
  /** Records that cannot be read. They are among the problems too. */
  damaged: readonly DamagedRun[];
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

export function viewOf(crew: Pick<Crew, "queue">, pass: Pass): CrewView {
  const { world, plan } = pass;
  // Until the source and the agents are known, a ticket that is about to start would be shown to wait.
  const { at, waits } =
    world.source && plan.needs.agents.size === 0 ? { at: world.source.askedAt, waits: plan.waits } : crew.queue.last();
  const runs = currentRuns(pass);
  const notWaiting = new Set(
    runs.filter((run) => isIn(run, "preparing", "working", "paused")).map(({ ticket }) => ticket.id),
  );
  const waiting = waits.filter(({ ticket, held }) => held || !notWaiting.has(ticket.id));
  // The last queue may be from before a run began to wait, and this pass may not know of others' tickets.
  const waitingFor = new Map([...waiting, ...plan.waits].map(({ ticket, reason }) => [ticket.id, reason]));
  return {
    runs: runs.map((run) =>
      viewRun(run, {
        activeAt: world.observations.get(run.name)?.launch?.activeAt,
        waitingFor: waitingFor.get(run.ticket.id),
      }),
    ),
    queue: waiting.map(({ ticket: { identifier: ticket, title, url }, reason: why, held }) => ({
      ticket,
      title,
      url,
      reason: withCommands(why, ticket),
      why,
      held,
    })),
    queueAsOf: time(at),
    launchesHeld: world.launchesHeld,
    damaged: world.damaged,
    problems: [
      ...world.damaged.map(
        ({ name, problem }) => `${problem}. Its worktree is kept; \`crew cleanup ${name}\` saves and clears it.`,
      ),
      ...problemsOf(pass),
    ],
  };
}

/** What costs a read or a process, and so is not worth having on every pass. */
export interface Details extends Pick<CrewView, "watching" | "expiring" | "problems"> {
  /** By name. */
  runs: ReadonlyMap<string, Pick<RunView, "deniedHosts" | "overlaps" | "moreOverlaps">>;
}

export async function readDetails(crew: Crew, runs: readonly RunView[]): Promise<Details> {
  const overlapsOf = overlapFinder(crew.branches, runs);
  const records = new Map(crew.runs.list().runs.map((run) => [run.name, run]));
  const ofRuns = runs.map(async (run) => {
    const record = records.get(run.run) ?? crew.runs.finished(run.run).at(-1);
    const [deniedHosts, overlaps] = await Promise.all([record ? deniedHostsOf(crew, record) : [], overlapsOf(run)]);
    return [run.run, { deniedHosts, ...overlaps }] as const;
  });
  const [watching, entries] = await Promise.all([isWatching(crew.stateDir), Promise.all(ofRuns)]);
  const problems = watching ? crew.queue.last().problems : [];
  return { watching, problems, expiring: expiringLeftovers(crew, Date.now()), runs: new Map(entries) };
}

export function withDetails(view: CrewView, { runs, problems, ...rest }: Details): CrewView {
  const detailed = view.runs.map((run) => ({ ...run, ...runs.get(run.run) }));
  return { ...view, ...rest, runs: detailed, problems: [...new Set([...view.problems, ...problems])] };
}

/** The view as of now, without asking the source. Its one effect is to import the agents' commits. */
export async function currentView(crew: Crew, only?: string): Promise<CrewView> {
  const scope = only === undefined ? undefined : { name: only };
  const plain = viewOf(crew, await new Loop(crew, { tracker: false, perform: ["sync"], only: scope }).run());
  const view = withDetails(plain, await readDetails(crew, plain.runs));
  return { ...view, runs: view.runs.filter(({ run }) => (only ?? run) === run) };
}

export function viewFinished(crew: Crew, run: Run): RunView {
  return { ...viewRun(run), deniedHosts: keptDenials(crew, run) };
}

/** The ticket's active run, else its place in the queue, else its last finished run. */
export async function viewTicket(crew: Crew, identifier: string): Promise<RunView | QueuedView> {
  const stored = findRun(crew, identifier);
  const { runs, queue } = await currentView(crew, stored?.name ?? runName(identifier));
  const [run] = runs;
  if (stored && run) {
    // An agent that has failed since the last pass still has its last words on the screen.
    if (!isLaunched(stored) || !["failed", "waiting"].includes(run.state)) return run;
    const screen = (await readScreen(await crew.site(run.host), run.run)) ?? "";
    return { ...run, lastFailure: { exitCode: run.exitCode, output: crew.redact(lastLines(screen, 60)) } };
  }
  const queued = queue.find(({ ticket }) => runName(ticket) === runName(identifier));
  return queued ?? viewFinished(crew, findFinishedRun(crew, identifier) ?? refuseUnknownRun(crew, identifier));
}
