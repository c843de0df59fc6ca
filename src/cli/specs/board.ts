import type { CommandSpec } from "../command.ts";

export const BOARD_COMMANDS: readonly CommandSpec[] = [];
