// What finished runs spent, so that `crew usage` need not read their records. All of it can be made again from those.
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { type Spending, spendingOf, summed } from "../domain/spending.ts";
import { replaceFile, unlessThrown } from "../os/files.ts";
import { historyNames, namesStamp, recordPaths, reopenedStamp } from "./history.ts";
import type { RunStore } from "./runs.ts";
import { stampOf } from "./stamp.ts";

const FORMAT = 2;
const PART_BYTES = 64 * 1024;
/** Their records are checked at each use, and their rows are at hand. */
const MAX_LATEST = 50;
/** Up to this many new names are read from their records, which is quicker than writing the index again. */
const MAX_UNINDEXED = 25;

/** The finished runs of one name. */
interface Entry {
  name: string;
  /** Of their records. */
  stamp: string;
  endedAt: number;
  rows: Spending[];
}

/** The file's first line. The second holds every entry, and is parsed only when they are all wanted. */
interface Summary {
  format: number;
  /** Of the second line, which shows a file that was cut short. */
  bytes: number;
  reopened: string;
  /** Of the list of names. While it holds, that need not be read. */
  listed: string;
  /** Those with an entry, in the list's order, each ending in a slash. One text is far quicker to parse than many. */
  names: string;
  /** Those with none, since their first run was still active. */
  open: string[];
  /** With the latest, those of the runs that were active, which may have finished since. */
  latest: Entry[];
  /** Over all tickets. */
  totals: Spending[];
}

export interface Spent {
  /** Of every run, with no ticket named. */
  totals: Spending[];
  /** Whole for each ticket that it names: those of the active runs, then the last to finish. */
  latest: Spending[];
  all(): Spending[];
}

const rowsOf = (entries: readonly Entry[]): Spending[] => entries.flatMap(({ rows }) => rows);
const newestFirst = (entries: readonly Entry[]): Entry[] =>
  entries.toSorted((one, other) => other.endedAt - one.endedAt);

/** Undefined when an indexed name is gone. */
function namesBeyond(indexed: string, names: readonly string[]): string[] | undefined {
  const added: string[] = [];
  let at = 0;
  for (const name of names) {
    if (indexed[at + name.length] === "/" && indexed.startsWith(name, at)) at += name.length + 1;
    else added.push(name);
  }
  return at === indexed.length ? added : undefined;
}

/** With the number of bytes that follow it, which are not read. */
function readFirstLine(path: string): { first: string; bytes: number } | undefined {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const content = Buffer.allocUnsafe(size);
    for (let at = 0; at < size; at += PART_BYTES) {
      const length = readSync(file, content, at, Math.min(PART_BYTES, size - at), at);
      const end = content.subarray(0, at + length).indexOf("\n", at);
      if (end >= 0) return { first: content.toString("utf8", 0, end), bytes: size - end - 1 };
    }
    return undefined;
  } finally {
    closeSync(file);
  }
}

/** What all runs have spent. It brings the index up to date if that is lost or stale. */
export function readSpent(stateDir: string, store: RunStore): Spent {
  const path = join(stateDir, "usage-index.jsonl");
  const stampFor = (name: string): string =>
    recordPaths(stateDir, name)
      .flatMap((each) => stampOf(each) ?? [])
      .join();
  const reopened = reopenedStamp(stateDir);
  const listed = namesStamp(stateDir);
  const active = store.tallies();
  const activeNames = new Set(active.map(({ name }) => name));

  function readEntry(name: string, known?: Entry): Entry[] {
    const stamp = stampFor(name);
    if (stamp === known?.stamp) return [known];
    if (stamp === "" && (activeNames.has(name) || store.get(name))) return [];
    const runs = store.finished(name);
    return [{ name, stamp, endedAt: runs.at(-1)?.state.since ?? 0, rows: runs.flatMap(spendingOf) }];
  }

  /** Reads only the records that have changed. */
  function rebuild(known: readonly Entry[]): { summary: Summary; entries: Entry[] } {
    const byName = new Map(known.map((entry) => [entry.name, entry]));
    const names = historyNames(stateDir);
    const inOrder = names.flatMap((name) => readEntry(name, byName.get(name)));
    const indexed = inOrder.map(({ name }) => `${name}/`).join("");
    const entries = newestFirst(inOrder);
    const line = JSON.stringify(entries);
    const summary = {
      format: FORMAT,
      bytes: Buffer.byteLength(line),
      reopened,
      listed,
      names: indexed,
      open: namesBeyond(indexed, names) ?? [],
      latest: entries.filter(({ name }, index) => index < MAX_LATEST || activeNames.has(name)),
      totals: summed(rowsOf(entries)),
    };
    // On a full or read-only disk the answer is as right, only slower.
    if (names.length > 0) unlessThrown(() => replaceFile(path, `${JSON.stringify(summary)}\n${line}`));
    return { summary, entries };
  }

  function answer({ totals, latest }: Summary, fresh: Entry[], entries: () => Entry[]): Spent {
    const finished = [...fresh, ...latest];
    // A run that was put away since the active ones were listed must not count twice.
    const live = active.filter(
      (run) => !finished.some(({ name, stamp }) => name === run.name && isPutAway(run, stamp)),
    );
    const unindexed = [...live.flatMap(spendingOf), ...rowsOf(fresh)];
    return {
      totals: [...totals, ...unindexed],
      latest: [...live.flatMap(spendingOf), ...rowsOf(newestFirst(finished))],
      all: () => [...unindexed, ...rowsOf(entries())],
    };
  }

  function isPutAway(run: Parameters<RunStore["keepDir"]>[0], stamp: string): boolean {
    const own = stampOf(join(store.keepDir(run), "run.json"));
    return own !== undefined && stamp.includes(own);
  }

  const { first = "", bytes } = unlessThrown(() => readFirstLine(path)) ?? {};
  const stored = unlessThrown((): Summary => JSON.parse(first));
  const summary = stored?.format === FORMAT && stored.bytes === bytes ? stored : undefined;
  /** Undefined too if another process has replaced the file meanwhile. */
  const storedEntries = (): Entry[] | undefined =>
    summary &&
    unlessThrown(() => {
      const [again, entries = ""] = readFileSync(path, "utf8").split("\n");
      return again === first ? JSON.parse(entries) : undefined;
    });

  if (summary?.reopened === reopened) {
    const added = summary.listed === listed ? summary.open : namesBeyond(summary.names, historyNames(stateDir));
    const atHand = new Set(summary.latest.map(({ name }) => name));
    const isCurrent =
      added !== undefined &&
      added.filter((name) => !activeNames.has(name)).length <= MAX_UNINDEXED &&
      active.every(({ name }) => atHand.has(name) || added.includes(name) || stampFor(name) === "") &&
      summary.latest.every(({ name, stamp }) => stampFor(name) === stamp);
    if (isCurrent) {
      const entries = (): Entry[] => storedEntries() ?? rebuild([]).entries.filter(({ name }) => !added.includes(name));
      return answer(
        summary,
        added.flatMap((name) => readEntry(name)),
        entries,
      );
    }
  }
  const built = rebuild(storedEntries() ?? []);
  return answer(built.summary, [], () => built.entries);
}
