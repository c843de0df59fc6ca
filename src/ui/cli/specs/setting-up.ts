import { type CommandSpec, DRY_RUN_OPTION, JSON_OPTION, NO_OPEN_OPTION } from "../command.ts";

const INIT: CommandSpec = {
  usage: "init",
  summary: "answer a few questions, and get a config that works",
  example: "crew init --yes --project Shop --repo ~/dev/shop --key-stdin < key.txt",
  options: [
    { flags: "--project-dir <path>", help: "the folder that holds your clones" },
    { flags: "--repo <path>", help: "a clone that agents may work in; repeatable", repeatable: true },
    { flags: "--clone <owner/repo>", help: "a repository to clone for them; repeatable", repeatable: true },
    { flags: "--agent <name>", help: "the default agent" },
    { flags: "--reviewer <name>", help: "the agent that reviews each change, or none" },
    { flags: "--try", help: "then run each repository's install and gates, as `crew repos try` does" },
    { flags: "--force", help: "replace an existing config or stored key, keeping a copy" },
    { flags: "--yes", help: "ask nothing, and take each proposed answer" },
    { flags: "--json", help: "ask nothing, and print one JSON event a line" },
    DRY_RUN_OPTION,
  ],
  loadOptions: async () => (await import("../../../app/init/tracker.ts")).TRACKER_FLAGS,
  load: async () => (await import("../commands/init/init.ts")).init,
};

const LIST_REPOSITORIES: CommandSpec = {
  usage: "list",
  summary: "list the known repositories",
  example: "crew repos list --json",
  options: [JSON_OPTION],
  load: async () => (await import("../commands/repos.ts")).list,
};

const REPOS: CommandSpec = {
  ...LIST_REPOSITORIES,
  usage: "repos",
  summary: "list, add and check the repositories that agents work in",
  example: "crew repos add ~/dev/shop",
  subcommands: [
    LIST_REPOSITORIES,
    {
      usage: "add <path>",
      summary: "add a clone to the config",
      example: "crew repos add .",
      options: [DRY_RUN_OPTION],
      load: async () => (await import("../commands/repos.ts")).add,
    },
    {
      usage: "clone <owner/repo>",
      summary: "clone from GitHub or any git address, and add it to the config",
      example: "crew repos clone acme/shop",
      options: [DRY_RUN_OPTION],
      load: async () => (await import("../commands/repos.ts")).clone,
    },
    {
      usage: "check [path]",
      summary: "check a .crew.yaml and its commands' syntax, running none of them",
      example: "crew repos check",
      options: [JSON_OPTION],
      load: async () => (await import("../commands/repos.ts")).check,
    },
    {
      usage: "detect [path]",
      summary: "propose the install step and gates for a repository",
      example: "crew repos detect --write",
      options: [
        { flags: "--write", help: "save them as .crew.yaml, unless there is one" },
        JSON_OPTION,
        DRY_RUN_OPTION,
      ],
      load: async () => (await import("../commands/repos.ts")).detect,
    },
    {
      usage: "try [repo]",
      summary: "run the install and gates on the base in the sandbox, and say how to mend what fails",
      example: "crew repos try acme/shop",
      options: [{ flags: "--runner <name>", help: "try them on this runner" }, JSON_OPTION, DRY_RUN_OPTION],
      load: async () => (await import("../commands/repos-try.ts")).tryRepositories,
    },
  ],
};

export const SETTING_UP_COMMANDS: readonly CommandSpec[] = [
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
  INIT,
  REPOS,
  {
    usage: "doctor",
    summary: "try everything that crew needs, and say how to mend what fails",
    example: "crew doctor --fix",
    options: [
      { flags: "--offline", help: "use no network" },
      { flags: "--fix", help: "first mend the key file's mode and missing folders, programs and labels" },
      JSON_OPTION,
      { ...DRY_RUN_OPTION, help: "with --fix, print what would be mended and change nothing" },
    ],
    load: async () => (await import("../commands/doctor.ts")).doctor,
  },
  {
    usage: "selftest",
    summary: "try this machine, then have each agent do a tiny task, which spends a few tokens",
    example: "crew selftest --agent claude",
    options: [
      { flags: "--machine", help: "try only this machine, which needs no agent, tokens or config" },
      { flags: "--agent <name>", help: "try only this model; repeatable", repeatable: true },
      { flags: "--timeout <seconds>", help: "how long each agent may take (default 180)" },
      JSON_OPTION,
      DRY_RUN_OPTION,
    ],
    load: async () => (await import("../commands/selftest.ts")).selftest,
  },
  {
    usage: "whoami",
    summary: "show who crew acts as, and where its key comes from",
    example: "crew whoami --json",
    options: [JSON_OPTION],
    load: async () => (await import("../commands/whoami.ts")).whoami,
  },
];
