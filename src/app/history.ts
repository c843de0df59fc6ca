import type { Run } from "../domain/run.ts";
import type { RunStore } from "../store/runs.ts";

const RECENT_MS = 7 * 86_400_000;
const MAX_RECENT = 100;

/** Finished runs. All are read once; after that, only one that has just left the active runs is. */
export class History {
  private readonly store: RunStore;
  private readonly byName = new Map<string, Run[]>();
  private active: ReadonlySet<string>;
  private newest: Run[] = [];

  constructor(store: RunStore) {
    this.store = store;
    this.active = new Set(store.list().runs.map(({ name }) => name));
    for (const run of store.finished()) this.byName.set(run.name, [...(this.byName.get(run.name) ?? []), run]);
    this.rank();
  }

  follow(runs: readonly string[]): void {
    const active = new Set(runs);
    const left = [...this.active].filter((name) => !active.has(name));
    this.active = active;
    for (const name of left) this.byName.set(name, this.store.finished(name));
    if (left.length > 0) this.rank();
  }

  all(): Run[] {
    return [...this.byName.values()].flat();
  }

  /** Newest first. A ticket that has been started again shows as its active run. */
  recent(now: number): Run[] {
    return this.newest.filter(({ name, state }) => state.since > now - RECENT_MS && !this.active.has(name));
  }

  private rank(): void {
    const latest = [...this.byName.values()].flatMap((runs) => runs.at(-1) ?? []);
    this.newest = latest.sort((first, second) => second.state.since - first.state.since).slice(0, MAX_RECENT);
  }
}
