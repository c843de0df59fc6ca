import type { CommandSpec } from "./command.ts";
import { JOURNAL_COMMANDS } from "./specs/journal.ts";

/** In the order that help shows them. */
export const COMMAND_GROUPS: Record<string, readonly CommandSpec[]> = {
  "Looking back": JOURNAL_COMMANDS,
};
