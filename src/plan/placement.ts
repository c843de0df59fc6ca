import type { ResolvedConfig } from "../model/config.ts";
import { LOCAL_HOST } from "../model/host.ts";
import type { Ticket } from "../model/ticket.ts";
import type { World } from "../model/world.ts";
import type { Refusal } from "./candidates.ts";

/** How many slots are held on each host, counting those given out earlier in this plan. */
export type Loads = ReadonlyMap<string, number>;

export function chooseHost(ticket: Ticket, _loads: Loads, _world: World, _config: ResolvedConfig): string | Refusal {
  if (!ticket.labels.includes("agent-remote")) return LOCAL_HOST;
  return { reason: "is labelled agent-remote, and this crew has no remote runner; remove the label", held: true };
}

export function isMemoryLow({ resources }: World, config: ResolvedConfig): boolean {
  return resources !== undefined && resources.memoryMegabytes < config.orchestrator.minimumFreeMemoryMegabytes;
}

/** Why nothing more can be launched on this host now. */
export function whyNoRoom(_host: string, _loads: Loads, world: World, config: ResolvedConfig): string | undefined {
  const { resources } = world;
  const { minimumFreeMemoryMegabytes, minimumFreeDiskMegabytes } = config.orchestrator;
  if (resources === undefined) return "reading free memory and disk";
  if (isMemoryLow(world, config)) {
    return `free memory is under ${minimumFreeMemoryMegabytes} MB (orchestrator.minimumFreeMemoryMegabytes)`;
  }
  if (resources.diskMegabytes < minimumFreeDiskMegabytes) {
    return `free disk is under ${minimumFreeDiskMegabytes} MB (orchestrator.minimumFreeDiskMegabytes)`;
  }
  return undefined;
}
