import type { CommandSpec } from "../command.ts";

export const JOURNAL_COMMANDS: readonly CommandSpec[] = [];
