import { setTimeout as sleep } from "node:timers/promises";
import type { Crew } from "../engine/crew.ts";
import { Loop, type Pass } from "../engine/loop.ts";
import { type CrewView, type RunView, viewOf, viewRun, withDetails } from "../engine/view.ts";
import { explain } from "../model/errors.ts";
import { lastSequence } from "../store/journal/query.ts";
import { Feed } from "./feed.ts";
import { History } from "./history.ts";
import type { RunCard } from "./protocol.ts";

const REFRESH_MS = 150;
/** Details are read for at most one part in this many of the time, however many runs there are. */
const REST_FACTOR = 10;
const RESTART_MS = 1000;
const POLL_GRACE_MS = 15_000;

type Details = Pick<RunView, "deniedHosts" | "overlaps">;

function cardOf(view: RunView, revision = 0): RunCard {
  const { run, ticket, title, state, reason, needsPerson, question, model, host, repository } = view;
  const { pullRequest, round, since, tokens, costUsd, head } = view;
  return {
    ...{ run, ticket, title, state, reason, needsPerson, question, model, host, repository },
    ...{ pullRequest, round, since, tokens, costUsd, head, revision },
    denials: view.deniedHosts.length,
    overlaps: view.overlaps.map((overlap) => overlap.ticket),
  };
}

/** Keeps the shared view current with a loop that only reads, and feeds its changes to the pages. */
export class LiveBoard {
  readonly feed = new Feed();
  readonly history: History;
  /** Settles after the signal is aborted. */
  readonly ended: Promise<unknown>;
  view: CrewView = { runs: [], queue: [], queueAsOf: undefined, launchesHeld: false, problems: [] };
  private readonly crew: Crew;
  private readonly signal: AbortSignal;
  private readonly troubles = new Map<string, string>();
  private loop: Loop | undefined;
  private pass: Pass | undefined;
  private details = new Map<string, Details>();
  private journalled = 0;
  private watched = true;

  constructor(crew: Crew, signal: AbortSignal) {
    this.crew = crew;
    this.signal = signal;
    this.history = new History(crew.runs);
    this.ended = Promise.all([
      this.repeat("the runs", () => this.watchRuns()),
      this.repeat("the runs' details", () => this.readDetails()),
      this.repeat("the journal", () => this.readActivity()),
    ]);
  }

  /** For when this process has just changed something. */
  lookNow(): void {
    this.loop?.pollNow();
  }

  /** A failure shows on the board, and the step is tried again. */
  private async repeat(what: string, step: () => Promise<void>): Promise<void> {
    while (!this.signal.aborted) {
      const startedAt = Date.now();
      let restMs = RESTART_MS;
      try {
        this.troubles.delete(what);
        await step();
        restMs = Math.min(Math.max(REFRESH_MS, (Date.now() - startedAt) * REST_FACTOR), 5 * RESTART_MS);
      } catch (error) {
        this.troubles.set(what, `Could not read ${what}: ${explain(error)}`);
        this.publish();
      }
      await sleep(restMs, undefined, { signal: this.signal }).catch(() => {});
    }
  }

  private async watchRuns(): Promise<void> {
    const onPass = (pass: Pass): void => {
      this.history.follow(pass.world.runs);
      const view = viewOf(pass, this.crew.queue.last);
      const shown = new Map(this.view.runs.map((run) => [run.run, run]));
      const stored = new Map(pass.world.runs.map(({ name, state }) => [name, state]));
      const runs = view.runs.map((run) => {
        const before = shown.get(run.run);
        // A state that no crew has stored yet is planned anew on each pass, and must not seem to begin anew.
        const isUnstored = stored.get(run.run) !== run.state && before?.state === run.state;
        return { ...run, ...this.details.get(run.run), since: isUnstored ? before.since : run.since };
      });
      this.pass = pass;
      this.view = { ...view, runs };
      this.publish();
    };
    this.loop = new Loop(this.crew, { tracker: false, perform: ["sync"], watchUntil: this.signal, onPass });
    await this.loop.run();
    await this.loop.idle();
  }

  private async readDetails(): Promise<void> {
    const runs = this.view.runs.filter(({ worktree }) => worktree !== undefined);
    const detailed = await withDetails(this.crew, { ...this.view, runs });
    const details = new Map(detailed.runs.map(({ run, deniedHosts, overlaps }) => [run, { deniedHosts, overlaps }]));
    const isNews = JSON.stringify([...details]) !== JSON.stringify([...this.details]);
    this.details = details;
    if (isNews) this.lookNow();
  }

  private async readActivity(): Promise<void> {
    const journalled = await lastSequence(this.crew.stateDir);
    const patience = this.crew.config.orchestrator.pollIntervalMilliseconds + POLL_GRACE_MS;
    const watched = Date.now() - Date.parse(this.view.queueAsOf ?? "") < patience;
    const isNews = journalled !== this.journalled || watched !== this.watched;
    this.journalled = journalled;
    this.watched = watched;
    if (isNews) this.lookNow();
  }

  private publish(): void {
    const { runs, queue, queueAsOf, launchesHeld } = this.view;
    const revisions = new Map(this.pass?.world.runs.map(({ name, revision }) => [name, revision]));
    const problems = [...this.view.problems, ...this.troubles.values()];
    this.feed.publish({
      runs: runs.map((run) => cardOf(run, revisions.get(run.run))),
      finished: this.history.recent(Date.now()).map((run) => cardOf(viewRun(run), run.revision)),
      queue,
      status: { queueAsOf, launchesHeld, problems, watched: this.watched, journalled: this.journalled },
    });
  }
}
