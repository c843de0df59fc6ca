import { isDeepStrictEqual } from "node:util";
import type { Action, Plan, Policy } from "../domain/action.ts";
import { isTransient } from "../domain/errors.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { isIn, type Run } from "../domain/run.ts";
import type { World } from "../domain/world.ts";
import { jumpWatch } from "../os/clock.ts";
import { ownDisks, whyDiskIsFull } from "../plan/disks.ts";
import { plan } from "../plan/plan.ts";
import { Actions, type Setback } from "./act.ts";
import { type Crew, record } from "./crew.ts";
import { eagerIntervalMs } from "./observe/host-watch.ts";
import { Observer } from "./observe/observer.ts";

export interface Pass {
  world: World;
  plan: Plan;
  /** What does not answer. */
  problems: string[];
  /** Actions that failed. */
  failures: Setback[];
  /** Why the source is unknown, if it was asked. */
  trackerError: unknown;
}

export interface LoopOptions {
  only?: Policy["only"];
  /** False leaves the source unasked. */
  tracker?: boolean;
  /** The actions that may be performed; all of them unless given. */
  perform?: readonly Action["type"][];
  /** With this, passes go on until it is aborted. Without, they end once nothing more can be done now. */
  watchUntil?: AbortSignal;
  onPass?(pass: Pass): void;
}

export function problemsOf({ problems, failures }: Pass): string[] {
  return [
    ...problems,
    ...failures.map(({ identifier, action, reason }) => `${identifier}: ${action} failed: ${reason}`),
  ];
}

/** The source and the records are the same objects until they change, which spares comparing them. */
function isSameWorld(one: World, other: World): boolean {
  return (
    one.source === other.source &&
    one.runs === other.runs &&
    isDeepStrictEqual({ ...one, now: 0 }, { ...other, now: 0 })
  );
}

/** Observe, plan, act. It plans again when the world has changed, an action has ended, or the last plan said to. */
export class Loop {
  private readonly crew: Crew;
  private readonly options: LoopOptions;
  private readonly policy: Policy;
  private readonly actions: Actions;
  private readonly hasClockJumped = jumpWatch();
  private observer: Observer;
  private last: Pass | undefined;
  /** When the last pass no longer stands, even in the same world. */
  private dueAt = 0;
  private woken = false;
  private alarm: (() => void) | undefined;
  private savedDigest: string | undefined;

  constructor(crew: Crew, options: LoopOptions = {}) {
    const watching = options.watchUntil !== undefined;
    this.crew = crew;
    this.options = options;
    this.policy = { config: crew.config, machine: crew.machine, startedAt: Date.now(), watching, only: options.only };
    this.actions = new Actions(crew, { retries: watching, onDone: this.requestPass });
    this.observer = this.newObserver();
    options.watchUntil?.addEventListener("abort", this.wake);
  }

  /** Asks the source now, as when a webhook says that something changed. */
  pollNow(): void {
    this.observer.source.wake();
    this.wake();
  }

  /** Gives the last pass. Actions under way when a watch is aborted go on; `idle` waits for them. */
  async run(): Promise<Pass> {
    const { watchUntil } = this.options;
    for (;;) {
      this.woken = false;
      if (this.hasClockJumped() && watchUntil) this.startAfresh();
      const world = this.observer.look(this.actions.busy, this.actions.startSetbacks(Date.now()));
      const pass = this.last && this.stands(this.last, world) ? this.last : this.pass(world);
      this.observer.supply(pass.plan.needs, world.now);
      if (watchUntil ? watchUntil.aborted : this.isAtRest(world)) {
        this.observer.close();
        return pass;
      }
      await this.sleep(Math.min(this.dueAt - Date.now(), this.observer.msToNextLook(world)));
    }
  }

  idle(): Promise<void> {
    return this.actions.idle();
  }

  private newObserver(): Observer {
    const { crew, policy } = this;
    return new Observer(crew, policy, {
      tracker: this.options.tracker ?? true,
      onChange: this.wake,
      // A single pass hands its problems to its caller.
      onProblem: (summary) =>
        policy.watching && record(crew, { type: "source.unavailable", severity: "warning", actor: "crew", summary }),
    });
  }

  /** After sleep, or when the clock is set, nothing that was seen is of a known age. */
  private startAfresh(): void {
    this.observer.close();
    this.policy.startedAt = Math.min(this.policy.startedAt, Date.now());
    this.observer = this.newObserver();
    this.dueAt = 0;
    this.actions.retryNow();
  }

  private stands(last: Pass, world: World): boolean {
    return (
      world.now < this.dueAt &&
      isSameWorld(last.world, world) &&
      isDeepStrictEqual(last.problems, this.observer.problems())
    );
  }

  private pass(world: World): Pass {
    const { actions, observer, options } = this;
    if (world.resources.get(LOCAL_HOST)?.fullAt !== this.last?.world.resources.get(LOCAL_HOST)?.fullAt)
      actions.retryNow();
    const planned = plan(world, this.policy);
    const permitted = planned.work.map((work) => ({
      ...work,
      actions: work.actions.filter(({ type }) => options.perform?.includes(type) ?? true),
    }));
    actions.submit(permitted, world.now);
    this.dueAt = Math.min(planned.wakeAt, actions.dueAt(world.now));
    const trackerError = observer.source.poll.error;
    this.last = { world, plan: planned, problems: observer.problems(), failures: actions.failures(), trackerError };
    if (options.perform === undefined && options.only === undefined) this.publish(this.last);
    options.onPass?.(this.last);
    return this.last;
  }

  /** Lets other processes say why each ticket waits, and what is wrong, without asking the source. */
  private publish(pass: Pass): void {
    const { world, plan } = pass;
    const { queue } = this.crew;
    // Until the agents are known, a ticket that is about to start would be shown to wait.
    const isKnown = world.source !== undefined && plan.needs.agents.size === 0;
    const { at, waits } = isKnown ? { at: world.source?.askedAt, waits: plan.waits } : queue.last();
    // A single pass hands its problems to its caller, and leaves a watcher's as they are.
    const problems = this.policy.watching ? problemsOf(pass).map(this.crew.redact) : queue.last().problems;
    const digest = `${at}${problems}${waits.map(({ ticket, reason }) => ticket.id + reason.message)}`;
    if (digest === this.savedDigest || (at === undefined && problems.length === 0 && this.savedDigest === undefined))
      return;
    try {
      queue.saveLast({ at, waits, problems });
      this.savedDigest = digest;
    } catch (error) {
      // The next pass tries again, and reports a disk that is full.
      if (!isTransient(error)) throw error;
    }
  }

  /** A single pass stays for the launches and messages that are under way, to be able to say how they went. */
  private isAtRest(world: World): boolean {
    if (this.woken || this.observer.pending || this.actions.busy.size > 0) return false;
    if (this.options.perform !== undefined || whyDiskIsFull(ownDisks(world))) return true;
    const { only } = this.options;
    const isUnderWay = (run: Run): boolean => {
      if (this.actions.isLockedElsewhere(run.name)) return only !== undefined || isIn(run, "preparing");
      const terminal = world.observations.get(run.name)?.launch?.terminal ?? "unknown";
      const stuck = this.actions.failures().some(({ name, action }) => name === run.name && action === "change");
      return eagerIntervalMs(run, world.now) !== undefined && terminal !== "unknown" && !stuck;
    };
    return !world.runs.some((run) => (only?.name ?? run.name) === run.name && isUnderWay(run));
  }

  private readonly wake = (): void => {
    this.woken = true;
    this.alarm?.();
  };

  private readonly requestPass = (): void => {
    this.dueAt = 0;
    this.wake();
  };

  private async sleep(ms: number): Promise<void> {
    if (!this.woken) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.max(0, ms));
        this.alarm = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    // Whatever else ends in this turn of the event loop is seen by the same look.
    await new Promise(setImmediate);
  }
}
