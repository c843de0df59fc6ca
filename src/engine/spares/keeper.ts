import { backoffMs } from "../../domain/backoff.ts";
import { explain } from "../../domain/errors.ts";
import type { Site } from "../../domain/site.ts";
import type { Base, Spare, Spares } from "../../domain/worktree.ts";
import { freeDiskMegabytes, freeMemoryMegabytes } from "../../os/resources.ts";
import { type Crew, record } from "../crew.ts";
import { endMaking, spareToken } from "./making.ts";

const MEGABYTE = 1024 * 1024;
const MINUTE_MS = 60_000;
const UNUSED_AFTER_MS = 7 * 24 * 60 * MINUTE_MS;
const FETCH_EVERY_MS = 15 * MINUTE_MS;
const FIRST_BACKOFF_MS = 5 * MINUTE_MS;
const MAX_BACKOFF_MS = 6 * 60 * MINUTE_MS;

interface Known {
  base?: Base;
  fetchedAt: number;
  failures: number;
  notBefore: number;
  /** Of the last spare that was made, as a guess at the next. */
  bytes: number;
}

const totalBytes = (spares: readonly Spare[]): number => spares.reduce((sum, { bytes }) => sum + bytes, 0);

/** Brings the spares one step nearer to what the config asks for, and says whether there may be more to do at once. */
export type Keeper = () => Promise<boolean>;

/** Whoever calls the keeper holds the spares' lock. */
export function openKeeper(crew: Crew, site: Site, spares: Spares, stop: AbortSignal, isIdle: () => boolean): Keeper {
  const { config } = crew;
  const knowledge = new Map<string, Known>();

  /** The latest first. */
  async function recentlyUsed(): Promise<Map<string, number>> {
    const repositories = config.spares.perRepository > 0 ? config.workspace.knownRepositories : [];
    const times = await Promise.all(
      repositories.map(async (repository) => [repository, (await spares.usedAt(repository)) ?? 0] as const),
    );
    return new Map(times.filter(([, at]) => Date.now() - at < UNUSED_AFTER_MS).sort((one, other) => other[1] - one[1]));
  }

  /** What spares may take in all: they give way before tickets would wait for disk. */
  async function allowance(held: readonly Spare[]): Promise<{ bytes: number; hasMemory: boolean }> {
    const { orchestrator, workspace } = config;
    const free = Math.min(...[workspace.projectDir, crew.stateDir].map(freeDiskMegabytes));
    const aboveFloor = free - orchestrator.minimumFreeDiskMegabytes;
    return {
      bytes: Math.min(config.spares.maximumMegabytes * MEGABYTE, totalBytes(held) + aboveFloor * MEGABYTE),
      hasMemory: (await freeMemoryMegabytes()) >= orchestrator.minimumFreeMemoryMegabytes,
    };
  }

  /** Removes the unfinished, the unwanted and what is past the bounds, and gives the rest. */
  async function trim(repositories: readonly string[]): Promise<Spare[]> {
    const all = await spares.list();
    if (all.some(({ state }) => state === "unfinished")) await endMaking(site);
    const { bytes } = await allowance(all);
    const ready = repositories.map((name) => all.filter((each) => each.repository === name && each.state === "ready"));
    const kept: Spare[] = [];
    for (let rank = 0; rank < Math.min(config.spares.perRepository, all.length); rank += 1) {
      for (const spare of ready.flatMap((own) => own[rank] ?? [])) {
        if (totalBytes(kept) + spare.bytes <= bytes) kept.push(spare);
      }
    }
    for (const spare of all) if (spare.state !== "taken" && !kept.includes(spare)) await spares.remove(spare);
    return kept;
  }

  /** Removes the repository's outdated spares, or makes one. Says whether it did. */
  async function tend(repository: string, usedAt: number, known: Known, kept: readonly Spare[]): Promise<boolean> {
    const own = kept.filter((spare) => spare.repository === repository);
    if (known.base === undefined || known.fetchedAt < Math.max(usedAt, Date.now() - FETCH_EVERY_MS)) {
      const fetchedAt = Date.now();
      Object.assign(known, { base: await spares.fetchBase(repository), fetchedAt });
    }
    const base = known.base as Base;
    for (const spare of own) {
      // The signal that stops crew also ends that check, which then says nothing about the spare.
      if (!(await spares.isCurrent(spare, base))) return stop.aborted || spares.remove(spare);
    }

    if (own.length >= config.spares.perRepository) return false;
    const { bytes, hasMemory } = await allowance(kept);
    if (!hasMemory || totalBytes(kept) + (own[0]?.bytes ?? known.bytes) >= bytes) return false;
    if (!isIdle()) return true;
    const made = await spares.make({ repository, base, token: spareToken(site), stop });
    Object.assign(known, { failures: 0, bytes: made.bytes });
    const size = `${Math.ceil(made.bytes / MEGABYTE)} MB`;
    if (totalBytes(kept) + made.bytes > bytes) {
      await spares.remove(made);
      crew.log.info(`No room for a spare of ${repository} (${size}) within spares.maximumMegabytes and the free disk`);
    } else {
      const summary = `made a spare of ${repository} (${size})`;
      record(crew, { type: "spare.made", severity: "info", actor: "crew", summary }, { routine: true });
    }
    return true;
  }

  function backOff(repository: string, known: Known, error: unknown): void {
    const wait = backoffMs(known.failures + 1, FIRST_BACKOFF_MS, MAX_BACKOFF_MS);
    Object.assign(known, { base: undefined, failures: known.failures + 1, notBefore: performance.now() + wait });
    crew.log.warn(`No spare of ${repository}; trying again in ${wait / MINUTE_MS} min: ${explain(error)}`);
  }

  return async () => {
    const used = await recentlyUsed();
    const kept = await trim([...used.keys()]);
    const countOf = (repository: string): number => kept.filter((spare) => spare.repository === repository).length;
    // Every repository gets its first before any gets a second.
    for (const [repository, usedAt] of [...used].sort(([one], [other]) => countOf(one) - countOf(other))) {
      const known = knowledge.get(repository) ?? { fetchedAt: 0, failures: 0, notBefore: 0, bytes: 0 };
      knowledge.set(repository, known);
      if (!isIdle()) return true;
      if (performance.now() < known.notBefore) continue;
      try {
        if (await tend(repository, usedAt, known, kept)) return true;
      } catch (error) {
        if (!stop.aborted) backOff(repository, known, error);
        return true;
      }
    }
    return false;
  };
}
