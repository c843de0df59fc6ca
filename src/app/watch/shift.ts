import { setTimeout as sleep } from "node:timers/promises";
import { explain } from "../../domain/errors.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import { Loop } from "../../engine/loop.ts";
import { expireLeftovers } from "../../engine/rescue/expiry.ts";
import { keepSpares, type SpareKeeping } from "../../engine/spares.ts";
import type { Crew } from "../crew.ts";
import type { LiveView } from "./live-view.ts";

const EXPIRY_INTERVAL_MS = 3_600_000;
const RESTART_MS = 1000;

/** The loop, for as long as one config is in force. One that does not lead only looks. */
export class Shift {
  readonly crew: Crew;
  readonly loop: Loop;
  /** Rejects when a leader's loop breaks, or another's cannot begin. */
  readonly passing: Promise<unknown>;
  private readonly stop = new AbortController();
  private readonly hosts = new Set<string>();
  private readonly spares: SpareKeeping | undefined;

  constructor(crew: Crew, live: LiveView, leading: boolean) {
    const watchUntil = this.stop.signal;
    this.crew = crew;
    this.spares = leading ? keepSpares(crew, watchUntil) : undefined;
    this.loop = new Loop(crew, {
      ...(leading ? {} : { tracker: false, perform: ["sync"] }),
      watchUntil,
      onPass: (pass): void => {
        if (watchUntil.aborted) return;
        for (const host of [...pass.world.runs.map((run) => run.host), ...pass.plan.needs.hosts]) this.hosts.add(host);
        this.spares?.onPass(pass);
        live.setProblem("runs", undefined);
        live.onPass(pass, crew);
      },
    });
    this.passing = leading ? Promise.all([this.loop.run(), this.keepExpiring()]) : this.keepLooking(live);
  }

  /** Makes no more passes from this call on. Resolves once no spare's install is left running. */
  async halt(): Promise<void> {
    this.stop.abort();
    await Promise.allSettled([this.passing, this.spares?.stopped()]);
  }

  /** Lets the actions under way finish. They hold their runs' locks, which keeps the next shift off those runs. */
  async retire(): Promise<void> {
    await this.halt();
    await this.loop.idle();
    this.hosts.delete(LOCAL_HOST);
    await Promise.allSettled([...this.hosts].map(async (name) => (await this.crew.runner(name)).close()));
    await this.crew.journal.flush();
  }

  private rest(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.stop.signal }).catch(() => {});
  }

  private async keepExpiring(): Promise<void> {
    while (!this.stop.signal.aborted) {
      expireLeftovers(this.crew).catch((error: unknown) => this.crew.log.warn(explain(error)));
      await this.rest(EXPIRY_INTERVAL_MS);
    }
  }

  private async keepLooking(live: LiveView): Promise<void> {
    while (!this.stop.signal.aborted) {
      await this.loop.run().catch((error: unknown) => {
        // Before the first pass there is no view to show it in.
        if (!live.hasPass) throw error;
        live.setProblem("runs", `Could not read the runs: ${explain(error)}`);
      });
      await this.rest(RESTART_MS);
    }
  }
}
