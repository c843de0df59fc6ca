import { ACTORS, SEVERITIES } from "../../../domain/event.ts";
import { PRIORITIES } from "../../../domain/journal-filter.ts";
import { type CommandSpec, DRY_RUN_OPTION, JSON_OPTION, type OptionSpec } from "../command.ts";

const FILTER_OPTIONS: readonly OptionSpec[] = [
  { flags: "--ticket <ID>", help: "only this ticket" },
  { flags: "--run <name>", help: "only this run" },
  { flags: "--type <types>", help: "only these types, such as agent.exited or ticket.*", repeatable: true },
  { flags: "--exclude-type <types>", help: "leave out these types", repeatable: true },
  { flags: "--severity <severities>", help: `only these of ${SEVERITIES.join(", ")}`, repeatable: true },
  { flags: "--actor <actors>", help: `only these of ${ACTORS.join(", ")}`, repeatable: true },
  { flags: "--priority <priorities>", help: `only these of ${PRIORITIES.join(", ")}`, repeatable: true },
  { flags: "--since <time>", help: "from this time on: 30m, 7d or RFC 3339" },
  { flags: "--until <time>", help: "up to this time" },
  { flags: "--grep <text>", help: "only entries that hold this text, in any letter case" },
];

const FORMAT_OPTIONS: readonly OptionSpec[] = [
  { flags: "--format <format>", help: "how to print", choices: ["text", "json", "ndjson", "yaml"] },
  { ...JSON_OPTION, conflicts: ["format"] },
];

export const JOURNAL_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "journal",
    summary: "show every decision and effect, newest first",
    example: "crew journal --ticket ENG-12 --since 12h",
    options: [
      ...FILTER_OPTIONS,
      { flags: "-n, --lines <count>", help: "how many entries to show, or all (default: 50)" },
      { flags: "-f, --follow", help: "print oldest first, and keep printing new entries", conflicts: ["until"] },
      ...FORMAT_OPTIONS,
    ],
    load: async () => (await import("../commands/journal/read.ts")).list,
    subcommands: [
      {
        usage: "get <id>",
        summary: "show one entry in full",
        example: "crew journal get 42 --prompt",
        options: [
          { flags: "--prompt", help: "print only the exact prompt that the agent was sent" },
          ...FORMAT_OPTIONS,
        ],
        load: async () => (await import("../commands/journal/read.ts")).get,
      },
      {
        usage: "count",
        summary: "count the entries that match",
        example: "crew journal count --severity error --since 7d",
        options: [...FILTER_OPTIONS, JSON_OPTION],
        load: async () => (await import("../commands/journal/read.ts")).count,
      },
      {
        usage: "priority <id>",
        summary: "mark an entry, so that it stands out and compaction keeps it",
        example: 'crew journal priority 42 --mark pin --reason "cause of the outage"',
        options: [
          { flags: "--mark <priority>", help: "the new priority; permanent cannot be undone", choices: PRIORITIES },
          { flags: "--reason <text>", help: "why, kept with the mark" },
          DRY_RUN_OPTION,
        ],
        load: async () => (await import("../commands/journal/upkeep.ts")).priority,
      },
      {
        usage: "verify",
        summary: "check that no entry was edited, reordered or deleted",
        example: "crew journal verify",
        options: [JSON_OPTION],
        load: async () => (await import("../commands/journal/upkeep.ts")).verify,
      },
      {
        usage: "compact",
        summary: "drop old routine entries; keep warnings, errors and marked entries",
        example: "crew journal compact --older-than 90d --dry-run",
        options: [
          { flags: "--older-than <time>", help: "what counts as old: an age or RFC 3339 (default: 30d)" },
          DRY_RUN_OPTION,
          JSON_OPTION,
        ],
        load: async () => (await import("../commands/journal/upkeep.ts")).compact,
      },
    ],
  },
];
