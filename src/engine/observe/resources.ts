import { dirname } from "node:path";
import { runnerSettings } from "../../domain/runner.ts";
import type { Disk, Resources } from "../../domain/world.ts";
import { freeDisks } from "../../os/disk.ts";
import { freeDiskMegabytes, freeMemoryMegabytes } from "../../os/resources.ts";
import { FULL_MEGABYTES, whyDiskIsFull } from "../../plan/disks.ts";
import { type Crew, cloneOf } from "../crew.ts";

/** No rule asks how far above its floor a disk is, and a figure that stands still calls for no new plan. */
function upToFloor({ config }: Crew, disks: Disk[]): Disk[] {
  const floor = Math.max(config.orchestrator.minimumFreeDiskMegabytes, FULL_MEGABYTES);
  return disks.map((disk) => ({ ...disk, megabytes: Math.min(disk.megabytes, floor) }));
}

export async function observeOwnResources(crew: Crew, last: Resources | undefined): Promise<Resources> {
  const { workspace, orchestrator } = crew.config;
  const places: Omit<Disk, "megabytes">[] = [
    { path: crew.stateDir },
    // A worktree lies beside its clone, and either can be on a disk of its own.
    ...workspace.knownRepositories.flatMap((repository) => {
      const clone = cloneOf(crew, repository);
      return [dirname(clone), clone].map((path) => ({ path, repository }));
    }),
  ];
  const disks = upToFloor(
    crew,
    places.map((place) => ({ ...place, megabytes: freeDiskMegabytes(place.path) })),
  );
  const fullAt = whyDiskIsFull(disks) === undefined ? last?.fullAt : Date.now();
  return {
    memoryMegabytes: Math.min(await freeMemoryMegabytes(), orchestrator.minimumFreeMemoryMegabytes),
    disks,
    fullAt,
  };
}

export async function observeRunnerResources(crew: Crew, runner: string): Promise<Resources> {
  const { host } = await crew.site(runner);
  const { repoRoot, worktreeRoot } = runnerSettings(crew.config.remote, runner);
  return { disks: upToFloor(crew, await freeDisks(host, [host.stateDir, repoRoot, worktreeRoot])) };
}
