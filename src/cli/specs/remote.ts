import type { CommandSpec } from "../command.ts";

export const REMOTE_COMMANDS: readonly CommandSpec[] = [];
