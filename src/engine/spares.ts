import { existsSync } from "node:fs";
import { join } from "node:path";
import { explain } from "../domain/errors.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { isIn } from "../domain/run.ts";
import type { Spare } from "../domain/worktree.ts";
import { type Release, tryLock } from "../os/lock.ts";
import type { Crew } from "./crew.ts";
import type { Pass } from "./loop.ts";
import { type Keeper, openKeeper } from "./spares/keeper.ts";
import { endMaking } from "./spares/making.ts";

/** Tickets come in bursts, and an agent that has just started wants the machine too. */
const SETTLE_MS = 2000;
const LOOK_EVERY_MS = 60_000;

/** Its holder alone makes spares, so to the holder any unfinished one is abandoned. */
function lockSpares({ stateDir }: Crew): Promise<Release | undefined> {
  return tryLock(join(stateDir, "locks", "spares"));
}

function hasWishedForSpares({ stateDir }: Crew): boolean {
  return existsSync(join(stateDir, "spares"));
}

export interface SpareKeeping {
  onPass(pass: Pass): void;
  /** After the stop: settles once nothing is left running of a spare that was being made. */
  stopped(): Promise<void>;
}

/** Keeps spares of the recently used repositories while no run is being prepared. */
export function keepSpares(crew: Crew, stop: AbortSignal): SpareKeeping {
  let keeper: Keeper | undefined;
  let busyAt = performance.now();
  let isPreparing = false;
  let lastLaunchedAt = 0;
  let lookedAt = 0;
  let pauseMs = 0;
  let working = false;
  let ending = Promise.resolve();
  const isIdle = (): boolean => !stop.aborted && !isPreparing && performance.now() - busyAt >= SETTLE_MS;

  function warn(error: unknown): void {
    if (!stop.aborted) crew.log.warn(`Could not look after the spares: ${explain(error)}`);
  }

  function end(): void {
    ending = crew.site(LOCAL_HOST).then(endMaking).catch(warn);
  }

  async function work(): Promise<void> {
    if (!hasWishedForSpares(crew)) return;
    const release = await lockSpares(crew);
    if (release === undefined) {
      pauseMs = SETTLE_MS;
      return;
    }
    stop.addEventListener("abort", end);
    try {
      const site = await crew.site(LOCAL_HOST);
      keeper ??= openKeeper(crew, site, await site.worktrees.spares(), stop, isIdle);
      while (isIdle() && (await keeper()));
    } finally {
      stop.removeEventListener("abort", end);
      await ending;
      release();
    }
  }

  function workIfDue(): void {
    const now = performance.now();
    if (working || !isIdle() || (lookedAt > busyAt && now - lookedAt < pauseMs)) return;
    working = true;
    lookedAt = now;
    pauseMs = LOOK_EVERY_MS;
    void work()
      .catch(warn)
      .finally(() => {
        working = false;
      });
  }

  const timer = setInterval(workIfDue, SETTLE_MS / 4).unref();
  stop.addEventListener("abort", () => clearInterval(timer));
  return {
    onPass({ world }): void {
      const wasPreparing = isPreparing;
      isPreparing = world.runs.some((run) => isIn(run, "preparing") && run.host === LOCAL_HOST);
      if (wasPreparing || isPreparing) busyAt = performance.now();
      // A launch by another process can begin and end between two passes. A job's checkout takes a spare too.
      const starts = world.runs.flatMap(({ attempt }) => [attempt.launch, ...attempt.jobs]);
      const launchedAt = Math.max(0, ...starts.map((start) => start?.at ?? 0));
      if (launchedAt !== lastLaunchedAt) busyAt = performance.now();
      lastLaunchedAt = launchedAt;
    },
    stopped: () => ending,
  };
}

/** This machine's spares, with the disk that each takes. */
export async function listSpares(crew: Crew): Promise<Spare[]> {
  if (!hasWishedForSpares(crew)) return [];
  const spares = await (await crew.site(LOCAL_HOST)).worktrees.spares();
  return (await spares.list()).filter(({ state }) => state !== "taken");
}

/** Gives those that it removed: all, but for one that a watch is making or a launch is taking. */
export async function removeSpares(crew: Crew): Promise<Spare[]> {
  if (!hasWishedForSpares(crew)) return [];
  const site = await crew.site(LOCAL_HOST);
  const [spares, release] = await Promise.all([site.worktrees.spares(), lockSpares(crew)]);
  try {
    if (release) await endMaking(site);
    const removed: Spare[] = [];
    for (const spare of await listSpares(crew)) {
      if ((release || spare.state === "ready") && (await spares.remove(spare))) removed.push(spare);
    }
    return removed;
  } finally {
    release?.();
  }
}
