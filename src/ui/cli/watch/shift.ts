import { explain } from "../../../domain/errors.ts";
import { LOCAL_HOST } from "../../../domain/host.ts";
import type { Crew } from "../../../engine/crew.ts";
import { Loop, type Pass } from "../../../engine/loop.ts";
import { expireLeftovers } from "../../../engine/rescue/expiry.ts";
import { keepSpares, type SpareKeeping } from "../../../engine/spares.ts";

const EXPIRY_INTERVAL_MS = 3_600_000;

export interface ShiftOptions {
  leading: boolean;
  onPass(pass: Pass, crew: Crew): void;
  onCrash(error: unknown): void;
}

/** The loop, for as long as one config is in force. */
export class Shift {
  readonly crew: Crew;
  readonly loop: Loop;
  private readonly stop = new AbortController();
  private readonly hosts = new Set<string>();
  private readonly spares: SpareKeeping | undefined;
  private expiryDueAt = 0;
  private readonly passing: Promise<unknown>;

  constructor(crew: Crew, { leading, onPass, onCrash }: ShiftOptions) {
    const watchUntil = this.stop.signal;
    this.spares = leading ? keepSpares(crew, watchUntil) : undefined;
    this.crew = crew;
    this.loop = new Loop(crew, {
      ...(leading ? {} : { tracker: false, perform: ["sync"] }),
      watchUntil,
      onPass: (pass): void => {
        if (watchUntil.aborted) return;
        for (const { host } of pass.world.runs) this.hosts.add(host);
        for (const host of pass.plan.needs.hosts) this.hosts.add(host);
        this.spares?.onPass(pass);
        if (leading && performance.now() >= this.expiryDueAt) {
          this.expiryDueAt = performance.now() + EXPIRY_INTERVAL_MS;
          expireLeftovers(crew).catch((error: unknown) => crew.log.warn(explain(error)));
        }
        onPass(pass, crew);
      },
    });
    this.passing = this.loop.run().catch(onCrash);
  }

  /** Makes no more passes from this call on. Resolves once no spare's install is left running. */
  async halt(): Promise<void> {
    this.stop.abort();
    await Promise.all([this.passing, this.spares?.stopped()]);
  }

  /** Lets the actions under way finish. They hold their runs' locks, which keeps the next shift off those runs. */
  async retire(): Promise<void> {
    await this.halt();
    await this.loop.idle();
    this.hosts.delete(LOCAL_HOST);
    await Promise.allSettled([...this.hosts].map(async (name) => (await this.crew.runner(name)).close()));
    await this.crew.journal.flush();
  }
}
