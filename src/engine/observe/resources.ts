import { dirname, join } from "node:path";
import { runnerSettings } from "../../domain/runner.ts";
import type { Disk, Resources } from "../../domain/world.ts";
import { freeDiskMegabytes, freeMemoryMegabytes } from "../../os/resources.ts";
import { shellCommand } from "../../os/shell.ts";
import { whyDiskIsFull } from "../../plan/disks.ts";
import type { Crew } from "../crew.ts";

// Prints the free megabytes and the path, for each path or else the nearest folder above it that there is.
const FREE_DISK = `cd || exit
for path; do
  while [ ! -e "$path" ]; do path=$(dirname "$path"); done
  df -Pk "$path" | awk 'NR == 2 { for (i = 2; i <= NF; i++) if ($i ~ /%$/) { printf "%d", $(i - 1) / 1024; exit } }'
  echo
done`;

export async function observeResources({ config, stateDir }: Crew, last: Resources | undefined): Promise<Resources> {
  const { projectDir, knownRepositories } = config.workspace;
  const places: Omit<Disk, "megabytes">[] = [
    { path: stateDir },
    // A worktree lies beside its clone, and either can be on a disk of its own.
    ...knownRepositories.flatMap((repository) => {
      const clone = join(projectDir, repository);
      return [dirname(clone), clone].map((path) => ({ path, repository }));
    }),
  ];
  const disks = places.map((place) => ({ ...place, megabytes: freeDiskMegabytes(place.path) }));
  const fullAt = whyDiskIsFull(disks) === undefined ? last?.fullAt : Date.now();
  return { memoryMegabytes: await freeMemoryMegabytes(), disks, fullAt };
}

export async function observeRunnerDisks(crew: Crew, runner: string): Promise<Disk[]> {
  const { host } = await crew.site(runner);
  const { repoRoot, worktreeRoot } = runnerSettings(crew.config.remote, runner);
  const paths = [host.stateDir, repoRoot, worktreeRoot];
  const lines = (await host.exec(shellCommand(FREE_DISK, ...paths))).stdout.split("\n");
  return paths.flatMap((path, index) => (lines[index] ? { path, megabytes: Number(lines[index]) } : []));
}
