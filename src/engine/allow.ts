import { allowHost } from "../egress/user-list.ts";
import type { Journal } from "../model/event.ts";

/** Lets sandboxes reach a host, and journals that a person did. */
export async function allowAndRecord(
  journal: Journal,
  typed: string,
  options: Parameters<typeof allowHost>[1],
): Promise<ReturnType<typeof allowHost>> {
  const outcome = allowHost(typed, options);
  if (outcome.added && !options.dryRun) {
    journal.append({ type: "host.allowed", severity: "info", actor: "person", summary: `allowed ${outcome.rule}` });
    await journal.flush();
  }
  return outcome;
}
