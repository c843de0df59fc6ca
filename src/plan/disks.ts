import type { ResolvedConfig } from "../domain/config.ts";
import type { Disk } from "../domain/world.ts";

/** With less than this, writes are about to fail, and git or a gate would fail for no fault of the agent's. */
const FULL_MEGABYTES = 4;

/** Those that a run in this repository writes to; without one, those that every run does. */
export function disksFor(repository: string | undefined, disks: readonly Disk[]): Disk[] {
  return disks.filter((disk) => (disk.repository ?? repository) === repository);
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
