import type { CommandSpec } from "./command.ts";
import { DELIVERY_COMMANDS } from "./specs/delivery.ts";
import { EVERYDAY_COMMANDS } from "./specs/everyday.ts";
import { JOURNAL_COMMANDS } from "./specs/journal.ts";
import { REMOTE_COMMANDS } from "./specs/remote.ts";
import { RUN_COMMANDS } from "./specs/runs.ts";
import { SETTING_UP_COMMANDS } from "./specs/setting-up.ts";
import { completionsCommand, UPKEEP_COMMANDS } from "./specs/upkeep.ts";

/** In the order that help shows them. */
export const COMMAND_GROUPS: Record<string, readonly CommandSpec[]> = {
  "Every day": EVERYDAY_COMMANDS,
  "Finished work": DELIVERY_COMMANDS,
  Runs: [...RUN_COMMANDS, ...JOURNAL_COMMANDS],
  "Setting up": [...SETTING_UP_COMMANDS, ...REMOTE_COMMANDS],
  Upkeep: [...UPKEEP_COMMANDS, completionsCommand(() => Object.values(COMMAND_GROUPS).flat())],
};
