import { type CommandSpec, DRY_RUN_OPTION, JSON_OPTION, NO_OPEN_OPTION } from "../command.ts";

const BOARD_PORT = 4287;

export const EVERYDAY_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "run",
    summary: "start ready tickets and look after their agents",
    example: "crew run --watch",
    options: [
      { flags: "--watch", help: "keep going until Ctrl-C, which leaves agents running", conflicts: ["ticket"] },
      { flags: "--ticket <ID>", help: "start this one ticket, whatever its status and the cap" },
      DRY_RUN_OPTION,
    ],
    load: async () => (await import("../commands/run.ts")).run,
  },
  {
    usage: "status [ID]",
    summary: "show the runs and why tickets wait, or one run in full",
    example: "crew status ENG-12",
    options: [
      { flags: "--since <time>", help: "what shipped, what needs you and what it cost: 12h, 7d or RFC 3339" },
      { flags: "--all", help: "list every ticket of a long queue", conflicts: ["since"] },
      JSON_OPTION,
    ],
    load: async () => (await import("../commands/status.ts")).status,
  },
  {
    usage: "inbox",
    summary: "list what needs you, with the command that answers each",
    example: "crew inbox",
    options: [JSON_OPTION],
    load: async () => (await import("../commands/inbox.ts")).inbox,
  },
  {
    usage: "watch",
    summary: "show a live view of a crew that runs elsewhere",
    example: "crew watch",
    options: [{ flags: "--json", help: "print the view as a line of JSON whenever it changes" }],
    load: async () => (await import("../commands/watch.ts")).watchBeside,
  },
  {
    usage: "new <task...>",
    summary: "file a ticket and start it",
    example: 'crew new "Add a CSV export" --repo acme/shop --reviewer codex',
    options: [
      { flags: "--repo <name>", help: "the repository; by default the one that the task names, or that you are in" },
      { flags: "--agent <model>", help: "who develops it" },
      { flags: "--reviewer <model>", help: "who reviews it" },
      { flags: "--rounds <count>", help: "rounds of checks before you are asked" },
      { flags: "--design", help: "have a UI spec written first" },
      DRY_RUN_OPTION,
    ],
    load: async () => (await import("../commands/steer.ts")).newTicket,
  },
  {
    usage: "attach <ID>",
    summary: "go to a run's terminal",
    example: "crew attach ENG-12",
    load: async () => (await import("../commands/attach.ts")).attach,
  },
  {
    usage: "send <ID> <text...>",
    summary: "give an agent a message; - reads it from stdin",
    example: 'crew send ENG-12 "Use the existing retry helper"',
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/steer.ts")).send,
  },
  {
    usage: "ui",
    summary: "open the web board",
    example: "crew ui --port 8080 --no-open",
    options: [
      { flags: "--port <number>", help: `the port on 127.0.0.1; 0 takes any free one (default: ${BOARD_PORT})` },
      NO_OPEN_OPTION,
    ],
    load: async () => (await import("../commands/ui.ts")).ui(BOARD_PORT),
  },
];
