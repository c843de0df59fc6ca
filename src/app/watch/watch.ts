import { once } from "node:events";
import { explain } from "../../domain/errors.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import { record } from "../../engine/crew.ts";
import { announceWatching } from "../../store/watcher.ts";
import type { Crew } from "../crew.ts";
import { type ConfigFile, changedConfig, edits } from "./config-changes.ts";
import type { Display } from "./display.ts";
import { LiveView } from "./live-view.ts";
import { Shift } from "./shift.ts";
import { Subscriber } from "./subscription.ts";

interface WatchOptions {
  /** This process is the crew, not a look at one. */
  leading: boolean;
  display: Omit<Display, "print">;
  stop: AbortSignal;
  follow?: ConfigFile;
  onStarted?(): void;
}

/** One watch from start to stop, across every config that it takes up. */
class Watch {
  private readonly leading: boolean;
  private readonly live: LiveView;
  private readonly subscriber: Subscriber;
  private readonly over: AbortController;
  /** With those of earlier configs, whose actions are still under way. The last is in force. */
  private shifts: Shift[] = [];
  private refusal: string | undefined;

  constructor({ leading, display }: WatchOptions, over: AbortController) {
    const lookNow = (): void => this.shifts.at(-1)?.loop.pollNow();
    this.leading = leading;
    this.over = over;
    this.live = new LiveView(display, leading, lookNow);
    this.subscriber = new Subscriber(lookNow);
  }

  /** If it throws, the crew that was in force still is. */
  async takeUp(crew: Crew): Promise<void> {
    if (this.leading) {
      const [tracker] = await Promise.all([crew.tracker(), crew.site(LOCAL_HOST)]);
      await this.subscriber.moveTo(tracker.subscription);
    }
    if (this.over.signal.aborted) return;
    const last = this.shifts.at(-1);
    last
      ?.retire()
      .catch((error: unknown) => crew.log.warn(explain(error)))
      .finally(() => this.shifts.splice(this.shifts.indexOf(last), 1));
    const shift = new Shift(crew, this.live, this.leading);
    shift.passing.catch((error: unknown) => this.over.abort({ error }));
    this.shifts.push(shift);
  }

  /** Gives the crew that is in force afterwards. */
  async reload(crew: Crew, { path, open }: ConfigFile): Promise<Crew> {
    try {
      const config = await changedConfig(path, crew);
      if (config === undefined && this.refusal === undefined) return crew;
      const next = config === undefined ? crew : open(config);
      if (next !== crew) await this.takeUp(next);
      this.setRefusal(undefined);
      const summary = "the config was reloaded";
      if (this.leading) record(next, { type: "config.reloaded", severity: "info", actor: "person", summary });
      return next;
    } catch (error) {
      const summary = crew.redact(`The config was not reloaded, and the last one stays. ${explain(error)}`);
      if (this.leading && summary !== this.refusal)
        record(crew, { type: "config.refused", severity: "warning", actor: "person", summary });
      this.setRefusal(summary);
      return crew;
    }
  }

  async end(): Promise<void> {
    this.live.close();
    const shifts = [...this.shifts];
    await Promise.all([this.subscriber.moveTo(undefined), ...shifts.map((shift) => shift.halt())]);
    await Promise.all(shifts.map((shift) => shift.crew.journal.flush()));
  }

  private setRefusal(refusal: string | undefined): void {
    this.refusal = refusal;
    this.live.setProblem("config", refusal);
  }
}

/** Runs the crew until it is stopped, or without `leading` only shows it. Actions under way are not waited for. */
export async function watch(first: Crew, options: WatchOptions): Promise<void> {
  const { leading, display, follow, onStarted } = options;
  const over = new AbortController();
  const stop = AbortSignal.any([options.stop, over.signal]);
  const watching = new Watch(options, over);
  async function work(): Promise<void> {
    let crew = first;
    await watching.takeUp(crew);
    if (leading) process.once("exit", await announceWatching(crew.stateDir));
    onStarted?.();
    if (follow) for await (const _ of edits(follow, stop)) crew = await watching.reload(crew, follow);
  }
  // A stop does not wait for a config that is slow to load.
  work().catch((error: unknown) => over.abort({ error }));
  if (!stop.aborted) await once(stop, "abort");
  over.abort({});
  display.close();
  await watching.end();
  if ("error" in over.signal.reason) throw over.signal.reason.error;
}
