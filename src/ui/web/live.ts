import { setTimeout as sleep } from "node:timers/promises";
import { explain } from "../../domain/errors.ts";
import type { Crew } from "../../engine/crew.ts";
import { inboxOf, otherProblems } from "../../app/inbox.ts";
import { Loop, type Pass } from "../../engine/loop.ts";
import { type CrewView, type RunView, viewOf, viewRun, withDetails } from "../../app/view.ts";
import { lastSequence } from "../../store/journal/query.ts";
import { isWatching } from "../../store/watcher.ts";
import { cardOf } from "./cards.ts";
import { Feed } from "./feed.ts";
import { History } from "../../app/history.ts";

const REFRESH_MS = 150;
/** A read that is slow, as with many runs or a far host, rests for this many times as long. */
const REST_FACTOR = 10;
const RESTART_MS = 1000;

type Details = Pick<RunView, "deniedHosts" | "overlaps">;

/** Keeps the shared view current with a loop that only reads, and feeds its changes to the pages. */
export class LiveBoard {
  readonly feed = new Feed();
  readonly history: History;
  /** Settles after the signal is aborted. */
  readonly ended: Promise<unknown>;
  view: CrewView = { runs: [], queue: [], queueAsOf: undefined, launchesHeld: false, problems: [], damaged: [] };
  crew: Crew;
  private readonly signal: AbortSignal;
  private readonly troubles = new Map<string, string>();
  private loop: Loop | undefined;
  private pass: Pass | undefined;
  private details = new Map<string, Details>();
  private expiring: CrewView["expiring"];
  private journalled = 0;
  private watching = true;
  private shift = new AbortController();

  constructor(crew: Crew, signal: AbortSignal) {
    this.crew = crew;
    this.signal = signal;
    this.history = new History(crew.runs);
    signal.addEventListener("abort", () => this.shift.abort());
    this.ended = Promise.all([
      this.repeat("the runs", () => this.watchRuns()),
      this.repeat("the runs' details", () => this.readDetails()),
      this.repeat("the journal", () => this.readActivity()),
    ]);
  }

  /** Goes on with a crew that has a newer config. */
  adopt(crew: Crew): void {
    this.crew = crew;
    this.shift.abort();
  }

  /** For when this process has just changed something. */
  lookNow(): void {
    this.loop?.pollNow();
  }

  /** A failure shows on the board, and the step is tried again. */
  private async repeat(what: string, step: () => Promise<void>): Promise<void> {
    while (!this.signal.aborted) {
      const startedAt = performance.now();
      let restMs = RESTART_MS;
      try {
        this.troubles.delete(what);
        await step();
        restMs = Math.min(Math.max(REFRESH_MS, (performance.now() - startedAt) * REST_FACTOR), RESTART_MS);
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
      this.view = { ...view, runs, watching: this.watching, expiring: this.expiring };
      this.publish();
    };
    this.shift = new AbortController();
    const watchUntil = this.shift.signal;
    this.loop = new Loop(this.crew, { tracker: false, perform: ["sync"], watchUntil, onPass });
    await this.loop.run();
    await this.loop.idle();
  }

  private async readDetails(): Promise<void> {
    const runs = this.view.runs.filter(({ worktree }) => worktree !== undefined);
    const detailed = await withDetails(this.crew, { ...this.view, runs });
    const details = new Map(detailed.runs.map(({ run, deniedHosts, overlaps }) => [run, { deniedHosts, overlaps }]));
    const isNews = JSON.stringify([...details]) !== JSON.stringify([...this.details]);
    this.details = details;
    this.expiring = detailed.expiring;
    if (isNews) this.lookNow();
  }

  private async readActivity(): Promise<void> {
    const { stateDir } = this.crew;
    const [journalled, watching] = await Promise.all([lastSequence(stateDir), isWatching(stateDir)]);
    const isNews = journalled !== this.journalled || watching !== this.watching;
    this.journalled = journalled;
    this.watching = watching;
    if (isNews) this.lookNow();
  }

  private publish(): void {
    const { runs, queue, queueAsOf, launchesHeld } = this.view;
    const revisions = new Map(this.pass?.world.runs.map(({ name, revision }) => [name, revision]));
    const problems = [...otherProblems(this.view), ...this.troubles.values()];
    this.feed.publish({
      runs: runs.map((run) => cardOf(run, revisions.get(run.run))),
      finished: this.history.recent(Date.now()).map((run) => cardOf(viewRun(run), run.revision)),
      queue,
      // Work in review has a column of its own, and would bury what is holding up an agent.
      needs: inboxOf(this.view).filter(({ kind }) => kind !== "review"),
      status: { queueAsOf, launchesHeld, problems, watching: this.watching, journalled: this.journalled },
    });
  }
}
