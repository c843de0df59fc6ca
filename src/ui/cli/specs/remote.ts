import { type CommandSpec, DRY_RUN_OPTION, JSON_OPTION, type OptionSpec } from "../command.ts";

const RUNNER_OPTION: OptionSpec = { flags: "--runner <name>", help: "in place of remote.runnerName" };

const SUBCOMMANDS: readonly CommandSpec[] = [
  {
    usage: "setup <runner>",
    summary: "make a runner ready, with the logins that you choose",
    example: "crew remote setup crew-claude-1 --claude --github --mcp linear",
    options: [
      { flags: "--claude", help: "sign in to Claude Code there" },
      { flags: "--codex", help: "sign in to Codex there" },
      { flags: "--copy-local-codex-auth", help: "copy this machine's Codex login there" },
      { flags: "--github", help: "sign in to GitHub there, so that it can clone" },
      { flags: "--git-name <name>", help: "the name on its commits" },
      { flags: "--git-email <address>", help: "the address on its commits" },
      { flags: "--mcp <server>", help: "add linear, slack, notion or name=url to Claude Code", repeatable: true },
      { flags: "--skip-mcp-auth", help: "add the MCP servers without signing in" },
      { flags: "--checkpoint", help: "checkpoint the Sprite at the end" },
      DRY_RUN_OPTION,
    ],
    load: async () => (await import("../commands/remote.ts")).setup,
  },
  {
    usage: "bootstrap <runner> <repo>",
    summary: "clone a repository on a runner, check out a branch and install",
    example: "crew remote bootstrap crew-claude-1 acme/shop --branch try-it",
    options: [
      { flags: "--branch <name>", help: "made from the base if the remote lacks it; the base unless given" },
      { flags: "--secret <NAME>", help: "require this variable, and send only those named", repeatable: true },
      { flags: "--no-secrets", help: "send no build secret", conflicts: ["secret"] },
      DRY_RUN_OPTION,
    ],
    load: async () => (await import("../commands/remote.ts")).bootstrap,
  },
  {
    usage: "sessions [runner]",
    summary: "list a runner's terminal sessions",
    example: "crew remote sessions",
    options: [JSON_OPTION],
    load: async () => (await import("../commands/remote.ts")).sessions,
  },
  {
    usage: "attach <session>",
    summary: "open a runner's session, by its id or its command",
    example: "crew remote attach 412",
    options: [RUNNER_OPTION],
    load: async () => (await import("../commands/remote.ts")).attach,
  },
  {
    usage: "ps [runner]",
    summary: "show a runner's process tree, with group ids",
    example: "crew remote ps",
    options: [JSON_OPTION],
    load: async () => (await import("../commands/remote.ts")).ps,
  },
  {
    usage: "interrupt <PGID>",
    summary: "send Ctrl-C to a stuck tool on a runner",
    example: "crew remote interrupt 27673",
    options: [RUNNER_OPTION, DRY_RUN_OPTION],
    load: async () => (await import("../commands/remote.ts")).interrupt,
  },
];

export const REMOTE_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "remote",
    summary: "set up and look into remote runners",
    example: "crew remote setup crew-claude-1 --claude",
    subcommands: SUBCOMMANDS,
  },
];
