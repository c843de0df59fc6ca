import type { Action, Plan, Policy } from "../domain/action.ts";
import { isTransient } from "../domain/errors.ts";
import type { Run } from "../domain/run.ts";
import type { World } from "../domain/world.ts";
import { jumpWatch } from "../os/clock.ts";
import { whyDiskIsFull } from "../plan/disks.ts";
import { Actions, type Setback } from "./act.ts";
import { type Crew, record } from "./crew.ts";
import { eagerIntervalMs } from "./observe/host-watch.ts";
import { Observer } from "./observe/observer.ts";
import { planner } from "./planner.ts";

const TICK_MS = 250;

export interface Pass {
  world: World;
  plan: Plan;
  /** Sources that do not answer. */
  problems: string[];
  /** Actions that failed. */
  failures: Setback[];
  /** Why the board is unknown, if it was asked for. */
  trackerError: unknown;
}

export interface LoopOptions {
  only?: Policy["only"];
  /** False leaves the tracker unasked. */
  tracker?: boolean;
  /** The actions that may be performed; all of them unless given. */
  perform?: readonly Action["type"][];
  /** With this, passes go on until it is aborted. Without, they end once nothing more can be done now. */
  watchUntil?: AbortSignal;
  onPass?(pass: Pass): void;
}

/** Observe, plan, act: again whenever a source answers or an action ends, so that none of them waits on another. */
export class Loop {
  private readonly crew: Crew;
  private readonly options: LoopOptions;
  private readonly policy: Policy;
  private readonly hasClockJumped = jumpWatch();
  private plan: (world: World) => Plan;
  private observer: Observer;
  private readonly actions: Actions;
  private stirred = false;
  private fullAt: number | undefined;
  private alarm: (() => void) | undefined;
  private saved: { waits: Plan["waits"]; digest: string } | undefined;

  constructor(crew: Crew, options: LoopOptions = {}) {
    const watching = options.watchUntil !== undefined;
    this.crew = crew;
    this.options = options;
    this.policy = { config: crew.config, machine: crew.machine, startedAt: Date.now(), watching, only: options.only };
    this.plan = planner(this.policy);
    this.actions = new Actions(crew, { retries: watching, onDone: this.stir });
    this.observer = this.newObserver();
    options.watchUntil?.addEventListener("abort", this.stir);
  }

  /** Polls the tracker now, as when a webhook says that something changed. */
  pollNow(): void {
    this.observer.board.wake();
    this.stir();
  }

  /** Gives the last pass. Actions under way when a watch is aborted go on; `idle` waits for them. */
  async run(): Promise<Pass> {
    for (;;) {
      this.stirred = false;
      const pass = this.pass();
      this.options.onPass?.(pass);
      if (this.options.watchUntil ? this.options.watchUntil.aborted : this.isAtRest(pass.world)) {
        this.observer.close();
        return pass;
      }
      const { runs, now } = pass.world;
      const eager = runs.flatMap((run) => eagerIntervalMs(run, now) ?? []);
      await this.rest(Math.min(TICK_MS, this.observer.board.untilProbeMs(now) ?? TICK_MS, ...eager));
    }
  }

  idle(): Promise<void> {
    return this.actions.idle();
  }

  private newObserver(): Observer {
    const { crew, policy } = this;
    const { watching } = policy;
    return new Observer(crew, policy, {
      watching,
      tracker: this.options.tracker ?? true,
      onChange: this.stir,
      // A single pass hands its problems to its caller.
      onProblem: (summary) =>
        watching && record(crew, { type: "source.unavailable", severity: "warning", actor: "crew", summary }),
    });
  }

  /** After sleep, or when the clock is set, nothing that was seen is of a known age. */
  private startAfresh(): void {
    this.observer.close();
    this.policy.startedAt = Math.min(this.policy.startedAt, Date.now());
    this.observer = this.newObserver();
    this.plan = planner(this.policy);
    this.actions.retryNow();
  }

  private pass(): Pass {
    if (this.hasClockJumped() && this.policy.watching) this.startAfresh();
    const { actions, observer, options } = this;
    const world = observer.look(actions.busy, actions.startSetbacks(Date.now()));
    if (world.resources?.fullAt !== this.fullAt) actions.retryNow();
    this.fullAt = world.resources?.fullAt;
    const planned = this.plan(world);
    observer.supply(planned.needs, world.now);
    const permitted = planned.work.map((work) => ({
      ...work,
      actions: work.actions.filter(({ type }) => options.perform?.includes(type) ?? true),
    }));
    actions.submit(permitted, world.now);
    if (options.perform === undefined && options.only === undefined) this.saveQueue(world, planned);
    const trackerError = observer.board.source.error;
    return { world, plan: planned, problems: observer.problems(), failures: actions.failures(), trackerError };
  }

  /** Lets `crew status` give each waiting ticket's reason without asking the tracker. */
  private saveQueue({ board }: World, { waits, needs }: Plan): void {
    if (board === undefined || needs.models.size > 0 || waits === this.saved?.waits) return;
    const digest = `${board.askedAt}${waits.map(({ ticket, reason }) => ticket.id + reason).join()}`;
    try {
      if (digest !== this.saved?.digest) this.crew.queue.saveLast({ at: board.askedAt, waits });
      this.saved = { waits, digest };
    } catch (error) {
      // The next pass tries again, and reports a disk that is full.
      if (!isTransient(error)) throw error;
    }
  }

  /** A single pass stays for the launches and messages that are under way, to be able to say how they went. */
  private isAtRest(world: World): boolean {
    if (this.stirred || this.observer.pending || this.actions.busy.size > 0) return false;
    if (this.options.perform !== undefined || whyDiskIsFull(world.resources?.disks ?? [])) return true;
    const { only } = this.options;
    const isUnderWay = (run: Run): boolean => {
      if (this.actions.isLockedElsewhere(run.name)) return only !== undefined || run.state === "preparing";
      const terminal = world.observations.get(run.name)?.launch?.terminal ?? "unknown";
      const stuck = this.actions
        .failures()
        .some(({ identifier, action }) => identifier === run.ticket.identifier && action === "change");
      return eagerIntervalMs(run, world.now) !== undefined && terminal !== "unknown" && !stuck;
    };
    return !world.runs.some((run) => (only?.name ?? run.name) === run.name && isUnderWay(run));
  }

  private readonly stir = (): void => {
    this.stirred = true;
    this.alarm?.();
  };

  private async rest(ms: number): Promise<void> {
    if (!this.stirred) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, ms);
        this.alarm = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    // Whatever else ends in this turn of the event loop is seen by the same pass.
    await new Promise(setImmediate);
  }
}
