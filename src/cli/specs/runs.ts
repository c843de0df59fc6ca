import { type CommandSpec, DRY_RUN_OPTION, JSON_OPTION } from "../command.ts";

export const RUN_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "setup <ID>",
    summary: "start a ticket that has no agent label",
    example: "crew setup ENG-12",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/setup.ts")).setup,
  },
  {
    usage: "logs <ID>",
    summary: "print a run's install and terminal output",
    example: "crew logs ENG-12 --follow",
    options: [{ flags: "-f, --follow", help: "keep printing new lines", conflicts: ["json"] }, JSON_OPTION],
    load: async () => (await import("../commands/logs.ts")).logs,
  },
  {
    usage: "pause [ID]",
    summary: "stop one agent, or hold all new launches",
    example: "crew pause ENG-12",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/pause.ts")).pause,
  },
  {
    usage: "resume [ID]",
    summary: "continue a paused or failed run, or release launches",
    example: "crew resume ENG-12",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/pause.ts")).resume,
  },
  {
    usage: "cleanup <ID>",
    summary: "end a run and remove its worktree, saving its work first",
    example: "crew cleanup ENG-12",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/cleanup.ts")).cleanup,
  },
  {
    usage: "allow <host>",
    summary: "let sandboxes reach a host",
    example: "crew allow docs.example.com",
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/allow.ts")).allow,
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
