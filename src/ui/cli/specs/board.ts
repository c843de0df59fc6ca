import type { CommandSpec, OptionSpec } from "../command.ts";

const DEFAULT_BOARD_PORT = 4287;
export const NO_OPEN_OPTION: OptionSpec = { flags: "--no-open", help: "print the board's link, and open no browser" };

export const BOARD_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "ui",
    summary: "open the web board",
    example: "crew ui --port 8080 --no-open",
    options: [
      {
        flags: "--port <number>",
        help: `the port on 127.0.0.1; 0 takes any free one (default: ${DEFAULT_BOARD_PORT})`,
      },
      NO_OPEN_OPTION,
    ],
    load: async () => (await import("../commands/ui.ts")).ui(DEFAULT_BOARD_PORT),
  },
];
