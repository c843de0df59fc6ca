import type { CommandSpec } from "../command.ts";

export const DEMO_COMMANDS: readonly CommandSpec[] = [];
