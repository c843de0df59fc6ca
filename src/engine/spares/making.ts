import type { Site } from "../../domain/site.ts";
import { processToken } from "../../jobs/workspace.ts";
import { endProcesses } from "../../os/processes.ts";

/** Marks all that makes a spare. No ticket can have this name. */
export function spareToken(site: Site): string {
  return processToken(site, "+spare");
}

/** Ends whatever is making a spare, also for a crew process that was killed. */
export function endMaking(site: Site): Promise<void> {
  return endProcesses(site.host, spareToken(site));
}
