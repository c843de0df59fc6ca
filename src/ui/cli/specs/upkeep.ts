import { type CommandSpec, DRY_RUN_OPTION, JSON_OPTION } from "../command.ts";

const COMPLETION_FILES = {
  bash: "~/.local/share/bash-completion/completions/crew",
  zsh: "$fpath[1]/_crew",
  fish: "~/.config/fish/completions/crew.fish",
};

export const UPKEEP_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "service",
    summary: "keep crew watching, under systemd or launchd",
    example: "crew service install",
    subcommands: [
      {
        usage: "install",
        summary: "start `crew run --watch` now and at every login",
        example: "crew service install --save-secrets",
        options: [
          { flags: "--save-secrets", help: "copy the keys that crew uses from this shell to a 0600 file" },
          DRY_RUN_OPTION,
        ],
        load: async () => (await import("../commands/service/service.ts")).install,
      },
      {
        usage: "uninstall",
        summary: "stop and remove the service, leaving agents running",
        example: "crew service uninstall",
        options: [DRY_RUN_OPTION],
        load: async () => (await import("../commands/service/service.ts")).uninstall,
      },
      {
        usage: "status",
        summary: "say whether the service runs, and where its output is",
        example: "crew service status",
        options: [JSON_OPTION],
        load: async () => (await import("../commands/service/service.ts")).status,
      },
    ],
  },
  {
    usage: "reap",
    summary: "remove spares and whatever no run owns, saving work first",
    example: "crew reap --dry-run",
    options: [
      { flags: "--all", help: "also take crew's worktrees that this state directory has no trace of" },
      DRY_RUN_OPTION,
      JSON_OPTION,
    ],
    load: async () => (await import("../commands/reap.ts")).reap,
  },
  {
    usage: "rescue",
    summary: "list or bring back the work that cleanups saved",
    example: "crew rescue restore ENG-12",
    subcommands: [
      {
        usage: "list [ID]",
        summary: "list what was saved, newest first",
        example: "crew rescue list",
        options: [JSON_OPTION],
        load: async () => (await import("../commands/rescue.ts")).list,
      },
      {
        usage: "restore <ID>",
        summary: "check saved work out in a new folder, overwriting nothing",
        example: "crew rescue restore ENG-12",
        options: [{ flags: "--ref <ref>", help: "only this one of the saved refs" }, DRY_RUN_OPTION, JSON_OPTION],
        load: async () => (await import("../commands/rescue.ts")).restore,
      },
    ],
  },
];

/** It is given the catalog, which it is itself a part of. */
export function completionsCommand(catalog: () => readonly CommandSpec[]): CommandSpec {
  return {
    usage: "completions",
    summary: "print the tab completion script for a shell",
    example: "crew completions fish > ~/.config/fish/completions/crew.fish",
    subcommands: (["bash", "zsh", "fish"] as const).map((shell) => ({
      usage: shell,
      summary: `print the script for ${shell}`,
      example: `crew completions ${shell} > ${COMPLETION_FILES[shell]}`,
      options: [{ flags: "--answer", help: "for the script: complete the words on stdin" }],
      load: async () => (await import("../commands/completions/completions.ts")).completions(shell, catalog()),
    })),
  };
}
