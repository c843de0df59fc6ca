import type { CommandSpec } from "../command.ts";
import { NO_OPEN_OPTION } from "./board.ts";

export const DEMO_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "demo",
    summary: "watch three sample tickets get worked, with no account or config",
    example: "crew demo --agent claude",
    options: [
      { flags: "--agent <name>", help: "use this real agent in place of the scripted one" },
      { flags: "--ui", help: "show it on the web board, and stay until Ctrl-C" },
      NO_OPEN_OPTION,
    ],
    load: async () => (await import("../commands/demo.ts")).demo,
  },
];
