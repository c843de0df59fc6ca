import { mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type DamagedRun, isIn, type Run, runSchema } from "../domain/run.ts";
import { type Tally, tallySchema } from "../domain/spending.ts";
import { jumpWatch, readClock } from "../os/clock.ts";
import { listIfPresent, readIfPresent, replaceFile, unlessThrown } from "../os/files.ts";
import { afterJumps } from "./clock-jumps.ts";
import { historyNames, noteReopened, recordPaths } from "./history.ts";
import { migrated, RUN_FORMAT } from "./migrations.ts";
import { stampOf } from "./stamp.ts";

/** On the coarsest file systems, changes this close together can leave a directory with the same stamp. */
const STAMP_GRAIN_MS = 2000;
/** A record that is edited in place leaves its directory's stamp as it was. */
const RESCAN_MS = 10_000;
const STARTING_MS = 10_000;

interface Listing {
  runs: readonly Run[];
  damaged: readonly DamagedRun[];
}

/** One record for each active run under `runs/`; finished ones move to `history/`, which a pass never reads. */
export interface RunStore {
  /** Oldest first. The same object for as long as no record changes. */
  list(): Listing;
  /** Of the active runs, without reading a record. */
  names(): string[];
  /** What the active runs have spent, which is quicker to read than their whole records. */
  tallies(): Tally[];
  /** Undefined when the record is missing or damaged. */
  get(name: string): Run | undefined;
  /** The caller holds the run's lock. Gives the run as stored. */
  save(run: Run): Run;
  delete(name: string): void;
  /** Where the run's kept files go, and in the end its record. */
  keepDir(run: Pick<Run, "name" | "createdAt">): string;
  archive(run: Pick<Run, "name" | "createdAt">): void;
  /** Finished runs, oldest first within a name: all of them, or those of one name. */
  finished(name?: string): Run[];
  lockPath(name: string): string;
}

/** Compiling the schema pays only for as many records as the history holds. */
function parse(
  name: string,
  path: string,
  text: string | undefined,
  { jitless = false } = {},
): Run | DamagedRun | undefined {
  if (text === undefined) return undefined;
  const damaged = (why: string): DamagedRun => ({ name, problem: `The run record ${path} ${why}` });
  let stored: unknown;
  try {
    stored = migrated(JSON.parse(text));
  } catch (error) {
    return damaged(error instanceof SyntaxError ? "is cut short or is not JSON" : "lacks a part");
  }
  if (stored === undefined) return damaged("is in a format that this version of crew does not know");
  const result = runSchema.safeParse(stored, { jitless });
  return result.success ? result.data : damaged(`has a bad ${result.error.issues[0]?.path.join(".")}`);
}

function readTally(path: string): Tally {
  return tallySchema.parse(migrated(JSON.parse(readFileSync(path, "utf8"))), { jitless: true });
}

function isRun(record: Run | DamagedRun | undefined): record is Run {
  return record !== undefined && "revision" in record;
}

/** Its record holds nothing that a pass could not find again, and waiting for the disk would hold up other launches. */
function isJustStarting(run: Run): boolean {
  return isIn(run, "preparing", "working") && Date.now() - run.createdAt < STARTING_MS;
}

export function openRunStore(stateDir: string): RunStore {
  const activeDir = join(stateDir, "runs");
  const historyDir = join(stateDir, "history");
  const pathOf = (name: string): string => join(activeDir, `${name}.json`);
  const keepDir: RunStore["keepDir"] = ({ name, createdAt }) => join(historyDir, name, String(createdAt));
  const listNames = (): string[] => listIfPresent(activeDir).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
  const cache = new Map<string, { stamp: string | undefined; text: string; record: Run | DamagedRun | undefined }>();
  const hasJumped = jumpWatch();
  let listing: Listing = { runs: [], damaged: [] };
  let directory = { stamp: stampOf(activeDir), stampSeenAt: performance.now(), scanAt: 0 };

  /** Checking a record costs more than reading it, so the same text is checked once. */
  function readAfresh(name: string, stamp = stampOf(pathOf(name))): Run | DamagedRun | undefined {
    const text = readIfPresent(pathOf(name));
    if (text === undefined) return undefined;
    const known = cache.get(name);
    const stored = known?.text === text ? known.record : parse(name, pathOf(name), text, { jitless: true });
    const record = isRun(stored) ? afterJumps(stored, readClock()) : stored;
    cache.set(name, { stamp, text, record });
    return record;
  }

  function read(name: string): Run | DamagedRun | undefined {
    const stamp = stampOf(pathOf(name));
    return stamp !== undefined && cache.get(name)?.stamp === stamp ? cache.get(name)?.record : readAfresh(name, stamp);
  }

  function scan(): void {
    const names = new Set(listNames());
    for (const name of cache.keys()) if (!names.has(name)) cache.delete(name);
    const records = [...names].flatMap((name) => read(name) ?? []);
    const listed = new Set([...listing.runs, ...listing.damaged]);
    if (records.length === listed.size && records.every((record) => listed.has(record))) return;
    listing = {
      runs: records.filter(isRun).sort((first, second) => first.createdAt - second.createdAt),
      damaged: records.filter((record): record is DamagedRun => !isRun(record)),
    };
  }

  return {
    list(): Listing {
      if (hasJumped()) {
        cache.clear();
        directory.scanAt = 0;
      }
      // crew changes a record only by renaming, which shows in the directory's stamp.
      const [now, stamp] = [performance.now(), stampOf(activeDir)];
      if (stamp !== directory.stamp) directory = { stamp, stampSeenAt: now, scanAt: 0 };
      if (now < directory.scanAt) return listing;
      if (now - directory.stampSeenAt > STAMP_GRAIN_MS) directory.scanAt = now + RESCAN_MS;
      scan();
      return listing;
    },
    names: listNames,
    tallies: () =>
      listNames()
        .flatMap((name) => unlessThrown(() => readTally(pathOf(name))) ?? [])
        .sort((first, second) => first.createdAt - second.createdAt),
    get(name): Run | undefined {
      // This is what decides, under the lock, whether a plan still holds. If not, the next plan must see why.
      directory.scanAt = 0;
      const record = readAfresh(name);
      return isRun(record) ? record : undefined;
    },
    save(run): Run {
      const clock = readClock();
      const saved = { ...afterJumps(run, clock), clock, revision: run.revision + 1 };
      const text = `${JSON.stringify({ format: RUN_FORMAT, ...saved }, null, 2)}\n`;
      replaceFile(pathOf(run.name), text, { durable: !isJustStarting(run) });
      cache.set(run.name, { stamp: stampOf(pathOf(run.name)), text, record: saved });
      return saved;
    },
    delete: (name) => rmSync(pathOf(name), { force: true }),
    keepDir,
    archive(run): void {
      mkdirSync(keepDir(run), { recursive: true, mode: 0o700 });
      if (listIfPresent(join(historyDir, run.name)).length > 1) noteReopened(stateDir);
      renameSync(pathOf(run.name), join(keepDir(run), "run.json"));
    },
    finished: (only) =>
      (only === undefined ? historyNames(stateDir) : [only]).flatMap((name) =>
        recordPaths(stateDir, name)
          .map((path) => parse(name, path, readIfPresent(path)))
          .filter(isRun),
      ),
    lockPath: (name) => join(stateDir, "locks", `run-${name}`),
  };
}
