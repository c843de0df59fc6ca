import type { ResolvedConfig } from "../domain/config.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import type { Disk, World } from "../domain/world.ts";

/** With less than this, writes are about to fail, and git or a gate would fail for no fault of the agent's. */
export const FULL_MEGABYTES = 4;

/** This machine's disks that a run in the repository writes to, wherever it runs. Without one, those that all do. */
export function ownDisks({ resources }: World, repository?: string): Disk[] {
  return (resources.get(LOCAL_HOST)?.disks ?? []).filter((disk) => (disk.repository ?? repository) === repository);
}

export function whyDiskIsLow(disks: readonly Disk[], { orchestrator }: ResolvedConfig): string | undefined {
  const floor = orchestrator.minimumFreeDiskMegabytes;
  const low = disks.find(({ megabytes }) => megabytes < floor);
  return low && `free disk is under ${floor} MB (orchestrator.minimumFreeDiskMegabytes) at ${low.path}`;
}

export function whyDiskIsFull(disks: readonly Disk[]): string | undefined {
  const full = disks.find(({ megabytes }) => megabytes < FULL_MEGABYTES);
  return full && `the disk of ${full.path} is full; crew waits, and goes on by itself once there is room`;
}
