import { mkdirSync, renameSync, rmSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import type { DamagedRun, Run } from "../model/run.ts";
import { listIfPresent, readIfPresent, replaceFile } from "../os/files.ts";
import { RUN_FORMAT, runSchema } from "./run-schema.ts";

/** One record for each active run under `runs/`; finished ones move to `history/`, which a pass never reads. */
export interface RunStore {
  list(): { runs: Run[]; damaged: DamagedRun[] };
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

function parse(name: string, path: string): Run | DamagedRun | undefined {
  const text = readIfPresent(path);
  if (text === undefined) return undefined;
  const damaged = (why: string): DamagedRun => ({ name, problem: `The run record ${path} ${why}` });
  let stored: { format?: unknown } | null;
  try {
    stored = JSON.parse(text);
  } catch {
    return damaged("is cut short or is not JSON");
  }
  if (stored?.format !== RUN_FORMAT) return damaged("is in a format that this version of crew does not know");
  const result = runSchema.safeParse(stored);
  return result.success ? result.data : damaged(`has a bad ${result.error.issues[0]?.path.join(".")}`);
}

function isRun(record: Run | DamagedRun | undefined): record is Run {
  return record !== undefined && "revision" in record;
}

function stampOf(stats: Stats): string {
  return `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

export function openRunStore(stateDir: string): RunStore {
  const activeDir = join(stateDir, "runs");
  const historyDir = join(stateDir, "history");
  const pathOf = (name: string): string => join(activeDir, `${name}.json`);
  const keepDir: RunStore["keepDir"] = ({ name, createdAt }) => join(historyDir, name, String(createdAt));
  const cache = new Map<string, { stamp: string; record: Run | DamagedRun | undefined }>();

  function read(name: string): Run | DamagedRun | undefined {
    const stats = statSync(pathOf(name), { throwIfNoEntry: false });
    if (stats === undefined) return undefined;
    const stamp = stampOf(stats);
    if (cache.get(name)?.stamp !== stamp) cache.set(name, { stamp, record: parse(name, pathOf(name)) });
    return cache.get(name)?.record;
  }

  return {
    list(): ReturnType<RunStore["list"]> {
      const names = new Set(listIfPresent(activeDir).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []));
      for (const name of cache.keys()) if (!names.has(name)) cache.delete(name);
      const records = [...names].flatMap((name) => read(name) ?? []);
      return {
        runs: records.filter(isRun).sort((first, second) => first.createdAt - second.createdAt),
        damaged: records.filter((record): record is DamagedRun => !isRun(record)),
      };
    },
    get(name): Run | undefined {
      // Read afresh: this is what decides, under the lock, whether a plan still holds.
      const record = parse(name, pathOf(name));
      return isRun(record) ? record : undefined;
    },
    save(run): Run {
      const saved = { ...run, revision: run.revision + 1 };
      replaceFile(pathOf(run.name), `${JSON.stringify({ format: RUN_FORMAT, ...saved }, null, 2)}\n`);
      cache.set(run.name, { stamp: stampOf(statSync(pathOf(run.name))), record: saved });
      return saved;
    },
    delete: (name) => rmSync(pathOf(name), { force: true }),
    keepDir,
    archive(run): void {
      mkdirSync(keepDir(run), { recursive: true, mode: 0o700 });
      renameSync(pathOf(run.name), join(keepDir(run), "run.json"));
    },
    finished: (only) =>
      (only === undefined ? listIfPresent(historyDir) : [only]).flatMap((name) =>
        listIfPresent(join(historyDir, name))
          .sort()
          .map((created) => parse(name, join(historyDir, name, created, "run.json")))
          .filter(isRun),
      ),
    lockPath: (name) => join(stateDir, "locks", `run-${name}`),
  };
}
