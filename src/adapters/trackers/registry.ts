import type { ResolvedConfig } from "../../domain/config.ts";
import { CrewError } from "../../domain/errors.ts";
import type { Log } from "../../domain/log.ts";
import type { Tracker } from "../../domain/tracker.ts";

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
