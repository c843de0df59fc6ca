import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { isLaunched, type Run, worktreeOf } from "../../domain/run.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { TerminalListing } from "../../domain/terminal.ts";
import { layoutOf } from "../../git/layout.ts";

/** Longer than any wait after which an agent's adapter reads the same screen differently. */
const REST_AFTER_MS = 30_000;
/** However many runs rest, a sweep looks at no more than this. */
const SWEPT_AT_ONCE = 4;

/** What a listing says of the run's terminal; undefined when that would not show the agent's activity. */
function terminalMark(run: Run, listing: TerminalListing | undefined): string | undefined {
  if (!isLaunched(run)) return "";
  const own = listing?.terminals.get(run.name);
  return own?.activeAt === undefined ? undefined : `${listing?.generation} ${own.activeAt} ${own.paneTitle}`;
}

/** Where a script's notes and either side's commits show, each with how the names that matter there begin. */
function watchedPaths(run: Run, stateDir: string): [directory: string, prefix: string][] {
  const { control, gitStore } = runPaths(stateDir, run.name);
  const { common, admin, ref } = layoutOf(stateDir, worktreeOf(run));
  const hasReftable = existsSync(`${common}/reftable`);
  const file = `${common}/${ref}`;
  return [
    [control, ""],
    [gitStore, ""],
    [admin, ""],
    hasReftable ? [`${common}/reftable`, ""] : [dirname(file), basename(file)],
  ];
}

/**
 * This machine's runs that have shown nothing new for a while. They are not polled: a change to their files or their
 * terminal wakes them, and a slow sweep catches what neither shows.
 */
export class Rest {
  private readonly stateDir: string;
  private readonly onWoken: () => void;
  private readonly changedAt = new Map<string, number>();
  /** In the order in which they are to be swept. */
  private readonly resting = new Map<string, { mark: string; watchers: FSWatcher[] }>();

  constructor(stateDir: string, onWoken: () => void) {
    this.stateDir = stateDir;
    this.onWoken = onWoken;
  }

  has(name: string): boolean {
    return this.resting.has(name);
  }

  wake(name: string, now: number): void {
    this.forget(name);
    this.changedAt.set(name, now);
  }

  /** Lets go of every run but these. */
  keepOnly(runs: readonly Run[]): void {
    const kept = new Set(runs.map(({ name }) => name));
    for (const name of this.changedAt.keys()) if (!kept.has(name)) this.forget(name);
  }

  /** Names the runs that must be looked at: those that the listing wakes, that now come to rest, or whose turn it is. */
  sweep(runs: readonly Run[], listing: TerminalListing | undefined, now: number): string[] {
    const due: string[] = [];
    for (const [name, entry] of [...this.resting].slice(0, SWEPT_AT_ONCE)) {
      this.resting.delete(name);
      this.resting.set(name, entry);
      due.push(name);
    }
    for (const run of runs) {
      const mark = terminalMark(run, listing);
      const entry = this.resting.get(run.name);
      if (entry ? entry.mark === mark : now - (this.changedAt.get(run.name) ?? now) < REST_AFTER_MS) continue;
      if (entry || mark === undefined) this.wake(run.name, now);
      else this.settle(run, mark, now);
      due.push(run.name);
    }
    return due;
  }

  private settle(run: Run, mark: string, now: number): void {
    const watchers: FSWatcher[] = [];
    this.resting.set(run.name, { mark, watchers });
    const woken = (): void => {
      this.wake(run.name, Date.now());
      this.onWoken();
    };
    try {
      for (const [directory, prefix] of watchedPaths(run, this.stateDir)) {
        const watcher = watch(
          directory,
          { persistent: false },
          (_, file) => (file ?? prefix).startsWith(prefix) && woken(),
        );
        watchers.push(watcher.on("error", woken));
      }
    } catch {
      // Out of watches, or a directory is gone: the run is polled as before.
      this.wake(run.name, now);
    }
  }

  private forget(name: string): void {
    for (const watcher of this.resting.get(name)?.watchers ?? []) watcher.close();
    this.resting.delete(name);
    this.changedAt.delete(name);
  }
}
