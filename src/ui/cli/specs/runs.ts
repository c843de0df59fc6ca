import { type CommandSpec, DRY_RUN_OPTION, JSON_OPTION } from "../command.ts";

export const RUN_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "setup <ID>",
    summary: "start a ticket that has no agent label",
    example: "crew setup ENG-12",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/steer.ts")).setup,
  },
  {
    usage: "logs <ID>",
    summary: "print a run's install, terminal and gate output",
    example: "crew logs ENG-12 --follow",
    options: [
      { flags: "-f, --follow", help: "keep printing new lines until the run ends", conflicts: ["json"] },
      { flags: "-n, --lines <count>", help: "only this many last lines of each part" },
      { flags: "--only <part>", help: "only this part", choices: ["install", "terminal", "gates"] },
      JSON_OPTION,
    ],
    load: async () => (await import("../commands/logs.ts")).logs,
  },
  {
    usage: "pause [ID]",
    summary: "stop one agent, or hold all new launches",
    example: "crew pause ENG-12",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/steer.ts")).pause,
  },
  {
    usage: "resume [ID]",
    summary: "continue a paused or failed run, or release launches",
    example: "crew resume ENG-12",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/steer.ts")).resume,
  },
  {
    usage: "cleanup [ID]",
    summary: "end a run, or all finished ones, saving work first",
    example: "crew cleanup ENG-12",
    options: [
      { flags: "--all", help: "every run whose ticket is closed or whose work is merged or pushed" },
      { flags: "--unmerged", help: "with --all: also those with an open pull request or a local branch" },
      DRY_RUN_OPTION,
    ],
    load: async () => (await import("../commands/cleanup.ts")).cleanup,
  },
  {
    usage: "allow <host>",
    summary: "let sandboxes reach a host",
    example: "crew allow docs.example.com",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/steer.ts")).allow,
  },
  {
    usage: "usage",
    summary: "show tokens and cost by ticket, model, day and role",
    example: "crew usage --by day --since 7d",
    options: [
      { flags: "--by <group>", help: "show one grouping", choices: ["ticket", "model", "day", "role"] },
      { flags: "--since <time>", help: "from the day of this time: 7d, 12h or RFC 3339" },
      JSON_OPTION,
    ],
    load: async () => (await import("../commands/usage.ts")).usage,
  },
];
