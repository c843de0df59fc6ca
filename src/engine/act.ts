import PQueue from "p-queue";
import type { Action, Work } from "../domain/action.ts";
import { backoffMs } from "../domain/backoff.ts";
import { ClaimLost, CrewError, explain } from "../domain/errors.ts";
import { tryLock } from "../os/lock.ts";
import type { Crew } from "./crew.ts";
import { RunHandle } from "./run-handle.ts";

// Most actions only wait on a tracker or a fetch, and those that wait together are batched together.
const MAX_RUNS_AT_ONCE = 256;
const LOCKED_PAUSE_MS = 100;
const LOST_CLAIM_PAUSE_MS = 60_000;
const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 5 * 60_000;

export interface Setback {
  /** The run's. */
  name: string;
  identifier: string;
  action: Action["type"];
  reason: string;
  failures: number;
  until: number;
  /** The plan no longer asks for the action. The setback stays a while, so that its backoff outlasts a gap. */
  moot?: boolean;
}

/** Performs work in the background: runs side by side, each run's actions in order under its lock. */
export class Actions {
  /** The names of the runs that this process is working on. */
  readonly busy = new Set<string>();
  private readonly crew: Crew;
  private readonly retries: boolean;
  private readonly onDone: () => void;
  private readonly queue = new PQueue({ concurrency: MAX_RUNS_AT_ONCE });
  private readonly lockedUntil = new Map<string, number>();
  /** By run name and action. */
  private readonly setbacks = new Map<string, Setback>();

  /** Without `retries`, an action that failed is left for a later crew process. */
  constructor(crew: Crew, { retries, onDone }: { retries: boolean; onDone(): void }) {
    this.crew = crew;
    this.retries = retries;
    this.onDone = onDone;
  }

  /** Actions that failed when they were last tried, and are still owed. */
  failures(): Setback[] {
    return [...this.setbacks.values()].filter(({ failures, moot }) => failures > 0 && !moot);
  }

  /** By run name: why it is not to be started just yet. */
  startSetbacks(now: number): Map<string, string> {
    const starts = [...this.setbacks.values()].filter(({ action, until }) => action === "start" && until > now);
    return new Map(starts.map(({ name, reason }) => [name, reason]));
  }

  /** When work that was put off may next be tried. */
  dueAt(now: number): number {
    const times = [...this.lockedUntil.values(), ...[...this.setbacks.values()].map(({ until }) => until)];
    return Math.min(...times.filter((time) => time > now));
  }

  /** For when whatever made actions fail, or wait, may have changed. */
  retryNow(): void {
    if (!this.retries) return;
    this.lockedUntil.clear();
    for (const setback of this.setbacks.values()) setback.until = Math.min(setback.until, Date.now());
  }

  isLockedElsewhere(name: string): boolean {
    return this.lockedUntil.has(name);
  }

  submit(planned: readonly Work[], now: number): void {
    this.forgetUnplanned(planned, now);
    for (const work of planned) {
      if (this.busy.has(work.name) || (this.lockedUntil.get(work.name) ?? 0) > now) continue;
      const actions = work.actions.filter(({ type }) => (this.setbacks.get(`${work.name} ${type}`)?.until ?? 0) <= now);
      if (actions.length === 0) continue;
      this.busy.add(work.name);
      void this.queue
        .add(() => this.workOn({ ...work, actions }))
        .catch((error: unknown) => {
          for (const action of actions) this.setBack(work, action.type, error);
        })
        .finally(() => {
          this.busy.delete(work.name);
          this.onDone();
        });
    }
  }

  idle(): Promise<void> {
    return this.queue.onIdle();
  }

  private forgetUnplanned(planned: readonly Work[], now: number): void {
    if (this.lockedUntil.size + this.setbacks.size === 0) return;
    const names = new Set(planned.map(({ name }) => name));
    for (const [name, until] of this.lockedUntil) if (until <= now && !names.has(name)) this.lockedUntil.delete(name);
    const wanted = new Set(planned.flatMap(({ name, actions }) => actions.map(({ type }) => `${name} ${type}`)));
    for (const [key, setback] of this.setbacks) {
      const { action, until } = setback;
      // A single pass reports all that failed in it. A start that is put off is in no plan, but is still owed.
      if (!this.retries || (action === "start" && until > now)) continue;
      setback.moot = !wanted.has(key);
      if (setback.moot && until + MAX_PAUSE_MS < now) this.setbacks.delete(key);
    }
  }

  private async workOn(work: Work): Promise<void> {
    const release = await tryLock(this.crew.runs.lockPath(work.name));
    if (release === undefined) {
      this.lockedUntil.set(work.name, Date.now() + LOCKED_PAUSE_MS);
      return;
    }
    this.lockedUntil.delete(work.name);
    try {
      // A command that only looks never sets the actions up.
      const { perform } = await import("./actions/perform.ts");
      const handle = new RunHandle(this.crew, work.name, work.ticket);
      if (handle.stored?.revision !== work.revision) return;
      for (const action of work.actions) {
        try {
          const goOn = await perform(handle, action);
          this.setbacks.delete(`${work.name} ${action.type}`);
          if (!goOn) return;
        } catch (error) {
          this.setBack(work, action.type, error, handle);
        }
      }
    } finally {
      release();
    }
  }

  private setBack({ name, ticket }: Work, type: Action["type"], error: unknown, handle?: RunHandle): void {
    const lost = error instanceof ClaimLost;
    const action = lost ? "start" : type;
    const key = `${name} ${action}`;
    const last = this.setbacks.get(key);
    const failures = lost ? 0 : (last?.failures ?? 0) + 1;
    const reason = explain(error);
    const pause = lost ? LOST_CLAIM_PAUSE_MS : backoffMs(failures, FIRST_PAUSE_MS, MAX_PAUSE_MS);
    const retryAt = Math.max(Date.now() + pause, (error instanceof CrewError && error.retryAt) || 0);
    const until = this.retries ? retryAt : Number.POSITIVE_INFINITY;
    this.setbacks.set(key, { name, identifier: ticket.identifier, action, reason, failures, until });
    if (reason === last?.reason) return;
    if (lost) handle?.event("ticket.held", reason, { routine: true });
    else if (handle)
      handle.event("action.failed", `${action} failed, to be tried again: ${reason}`, { severity: "warning" });
    else this.crew.log.error(`${ticket.identifier}: ${reason}`);
  }
}
