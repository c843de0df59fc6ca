import type { ResolvedConfig } from "../../model/config.ts";
import { CrewError } from "../../model/errors.ts";
import type { Log } from "../../model/log.ts";
import type { Tracker } from "../../model/tracker.ts";

/** Loads only the configured adapter, and sends nothing. */
export async function openTracker(
  config: ResolvedConfig,
  context: { env: NodeJS.ProcessEnv; log: Log },
): Promise<Tracker> {
  if (config.tickets) return (await import("./markdown/tracker.ts")).markdownTracker(config.tickets.directory);
  if (config.linear) return (await import("./linear/tracker.ts")).linearTracker(config.linear, context);
  throw new CrewError("The config names no tracker", {
    kind: "input",
    remedy: "Set linear.projectSlug or tickets.directory.",
  });
}
