import { badInput } from "../../domain/errors.ts";
import type { CrewEvent, Journal } from "../../domain/event.ts";
import type { Priority } from "../../domain/journal-filter.ts";
import { withUpkeepLock } from "./anchor.ts";
import { requireEntry } from "./query.ts";

export interface Mark {
  sequence: number;
  priority: Priority;
  reason?: string;
}

/** Throws if the mark cannot be made. */
export async function planMark(stateDir: string, mark: Mark): Promise<CrewEvent> {
  const { sequence, priority, reason } = mark;
  const { ticket, run, priority: was } = await requireEntry(stateDir, sequence);
  if (was === "permanent" && priority !== "permanent") {
    throw badInput(
      `Entry ${sequence} is permanent, which cannot be undone`,
      "Use pin for a mark that you may want to lift.",
    );
  }
  return {
    type: "journal.marked",
    severity: "info",
    actor: "person",
    ticket,
    run,
    summary: `Marked entry ${sequence} ${priority}${reason ? `: ${reason}` : ""}`,
    payload: { entry: sequence, priority, reason },
  };
}

/** The mark is an entry of its own, so the marked entry and the chain stay as they are. */
export function markEntry(stateDir: string, journal: Journal, mark: Mark): Promise<void> {
  return withUpkeepLock(stateDir, async () => {
    journal.append(await planMark(stateDir, mark));
    await journal.flush();
  });
}
