import { once } from "node:events";
import { openCrew } from "../../../app/open.ts";
import { findConfig, loadConfig } from "../../../config/load.ts";
import type { ResolvedConfig } from "../../../domain/config.ts";
import { explain } from "../../../domain/errors.ts";
import { LOCAL_HOST } from "../../../domain/host.ts";
import { type Crew, record } from "../../../engine/crew.ts";
import { announceWatching } from "../../../store/watcher.ts";
import { ownsTerminal } from "../../terminal/foreground.ts";
import { say } from "../../terminal/output.ts";
import { untilInterrupted } from "../signals.ts";
import { edits, fileStamp } from "../../../app/watch/config-changes.ts";
import type { Display, DisplayOptions } from "./display.ts";
import { Feed } from "./feed.ts";
import { JSON_DISPLAY, plainDisplay } from "../plain-display.ts";
import { changedConfig } from "./reload.ts";
import { Shift } from "./shift.ts";
import { Webhook } from "../../../app/watch/subscription.ts";

const GRACE_MS = 1500;

/** One watch from start to stop, across every config that it takes up. */
class Watch {
  private readonly leading: boolean;
  private readonly display: Display;
  private readonly feed: Feed;
  private readonly webhook = new Webhook(() => this.shift?.loop.pollNow());
  private readonly onCrash: (error: unknown) => void;
  /** Those of earlier configs, whose actions are still under way. */
  private readonly retiring = new Set<Shift>();
  private shift: Shift | undefined;
  private ended = false;
  private refusal: string | undefined;

  constructor(leading: boolean, display: Display, onCrash: (error: unknown) => void) {
    this.leading = leading;
    this.display = display;
    this.feed = new Feed(display, leading);
    this.onCrash = onCrash;
  }

  /** If it throws, the config that was in force still is. */
  async takeUp(config: ResolvedConfig): Promise<Crew> {
    const { leading, display, feed, onCrash } = this;
    const crew = openCrew(config, { logToFile: leading, print: display.print });
    if (leading) {
      await Promise.all([crew.tracker(), crew.site(LOCAL_HOST)]);
      await this.webhook.moveTo(config.linear?.webhookPort);
    }
    const last = this.shift;
    if (last !== undefined) {
      this.retiring.add(last);
      last
        .retire()
        .catch((error: unknown) => crew.log.warn(explain(error)))
        .finally(() => this.retiring.delete(last));
    }
    if (!this.ended) this.shift = new Shift(crew, { leading, onPass: feed.onPass.bind(feed), onCrash });
    return crew;
  }

  /** Gives the crew that is in force afterwards. */
  async reload(path: string, crew: Crew): Promise<Crew> {
    try {
      const config = await changedConfig(path, crew);
      if (config === undefined && this.refusal === undefined) return crew;
      const next = config === undefined ? crew : await this.takeUp(config);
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
    this.ended = true;
    this.feed.close();
    const shifts = [...this.retiring, ...(this.shift ? [this.shift] : [])];
    await Promise.all([this.webhook.moveTo(undefined), ...shifts.map((shift) => shift.halt())]);
    await Promise.all(shifts.map((shift) => shift.crew.journal.flush()));
  }

  private setRefusal(refusal: string | undefined): void {
    this.refusal = refusal;
    this.feed.setProblem(refusal);
  }
}

async function openDisplay(options: DisplayOptions): Promise<Display> {
  return (await ownsTerminal()) ? new (await import("../../tui/live.ts")).LiveDisplay(options) : plainDisplay(options);
}

/** Runs the crew until it is stopped, or without `leading` only shows it. */
export async function watch({ leading = true, json = false } = {}): Promise<undefined> {
  const quit = new AbortController();
  const stop = AbortSignal.any([untilInterrupted(), quit.signal]);
  // Before the file is read, so that an edit made meanwhile counts as one.
  const stamp = fileStamp(findConfig() ?? "");
  const { config, path } = await loadConfig();
  if (leading) say(`Config: ${path}`);

  const display = json ? JSON_DISPLAY : await openDisplay({ leading, quit: () => quit.abort() });
  let crash: { error: unknown } | undefined;
  const watching = new Watch(leading, display, (error) => {
    crash = { error };
    quit.abort();
  });
  async function work(): Promise<void> {
    let crew = await watching.takeUp(config);
    if (leading) {
      process.once("exit", await announceWatching(crew.stateDir));
      display.print("info", "Watching. Ctrl-C stops crew and leaves the agents running.");
    }
    for await (const _ of edits(path, stamp, stop)) crew = await watching.reload(path, crew);
  }
  try {
    // A stop does not wait for a config that is slow to load.
    await Promise.race([work(), stop.aborted || once(stop, "abort")]);
  } finally {
    quit.abort();
    display.close();
    // What has not ended after the grace is left as a crash would leave it, and the next pass takes it up.
    await watching.end().finally(() => setTimeout(() => process.exit(), GRACE_MS).unref());
  }
  if (crash) throw crash.error;
  if (leading) say("Stopped. The agents are still running.");
}
