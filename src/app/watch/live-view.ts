import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { explain } from "../../domain/errors.ts";
import { shownState } from "../../domain/state.ts";
import type { Pass } from "../../engine/loop.ts";
import { lastSequence } from "../../store/journal/query.ts";
import type { Crew } from "../crew.ts";
import { type CrewView, type Details, readDetails, viewOf, withDetails } from "../view.ts";
import type { Display, Live } from "./display.ts";

/** A leader's passes come in bursts during a launch, which building a view for each would slow. */
const GATHER_MS = 100;
const FOLLOWER_DETAILS_MS = 2000;
/** A read that is slow, as with many runs or a far host, rests for this many times as long. */
const REST_FACTOR = 10;

/** Keeps the view current from a loop's passes, and hands each change to a display. */
export class LiveView {
  private readonly display: Pick<Display, "show" | "detailsEveryMs">;
  private readonly leading: boolean;
  private readonly lookNow: () => void;
  private readonly closed = new AbortController();
  /** By what went wrong. */
  private readonly problems = new Map<string, string>();
  private latest: { pass: Pass; crew: Crew } | undefined;
  private details: Details = { runs: new Map(), problems: [] };
  private journalled = 0;
  private shown: Live | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(display: LiveView["display"], leading: boolean, lookNow: () => void) {
    this.display = display;
    this.leading = leading;
    this.lookNow = lookNow;
  }

  get hasPass(): boolean {
    return this.latest !== undefined;
  }

  onPass(pass: Pass, crew: Crew): void {
    const isFirst = !this.hasPass;
    this.latest = { pass, crew };
    const everyMs = this.display.detailsEveryMs ?? (this.leading ? undefined : FOLLOWER_DETAILS_MS);
    if (isFirst && everyMs !== undefined) void this.keepDetails(everyMs);
    // A follower's first view waits for the details, which say whether any crew is at work.
    if (this.leading || this.shown) this.showSoon();
  }

  /** Shown with the view's own problems until it is replaced. */
  setProblem(what: string, problem: string | undefined): void {
    if (this.problems.get(what) === problem) return;
    if (problem === undefined) this.problems.delete(what);
    else this.problems.set(what, problem);
    this.showSoon();
  }

  close(): void {
    this.closed.abort();
  }

  private async keepDetails(everyMs: number): Promise<void> {
    const { signal } = this.closed;
    let seen: unknown[] = [];
    while (this.latest && !signal.aborted) {
      const { crew, pass } = this.latest;
      const startedAt = performance.now();
      try {
        const runs = (this.shown?.view ?? viewOf(crew, pass)).runs.filter(({ worktree }) => worktree !== undefined);
        [this.details, this.journalled] = await Promise.all([readDetails(crew, runs), lastSequence(crew.stateDir)]);
        this.setProblem("details", undefined);
        const read = [this.details, this.journalled, crew.queue.last()];
        if (!isDeepStrictEqual(read, seen)) {
          if (!this.leading) this.lookNow();
          this.showSoon();
        }
        seen = read;
      } catch (error) {
        this.setProblem("details", `Could not read the runs' details: ${explain(error)}`);
      }
      const restMs = Math.max(everyMs, Math.min((performance.now() - startedAt) * REST_FACTOR, FOLLOWER_DETAILS_MS));
      await sleep(restMs, undefined, { signal }).catch(() => {});
    }
  }

  private showSoon(): void {
    this.timer ??= setTimeout(() => this.show(), this.leading ? GATHER_MS : 0);
  }

  private show(): void {
    this.timer = undefined;
    if (this.latest === undefined || this.closed.signal.aborted) return;
    const { crew, pass } = this.latest;
    const [view, last] = [this.build(crew, pass), this.shown];
    if (last?.crew === crew && last.journalled === this.journalled && isDeepStrictEqual(last.view, view)) return;
    this.shown = { view, crew, journalled: this.journalled, lookNow: this.lookNow };
    this.display.show(this.shown);
  }

  private build(crew: Crew, pass: Pass): CrewView {
    const details = this.leading ? { ...this.details, watching: true, problems: [] } : this.details;
    const view = withDetails(viewOf(crew, pass), details);
    const shown = new Map(this.shown?.view.runs.map((run) => [run.run, run]));
    const stored = new Map(pass.world.runs.map(({ name, state }) => [name, shownState(state)]));
    const runs = view.runs.map((run) => {
      const before = shown.get(run.run);
      // A state that no crew has stored yet is planned anew on each pass, and must not seem to begin anew.
      return stored.get(run.run) !== run.state && before?.state === run.state ? { ...run, since: before.since } : run;
    });
    return { ...view, runs, problems: [...this.problems.values(), ...view.problems] };
  }
}
