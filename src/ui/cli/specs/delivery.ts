import { type CommandSpec, DRY_RUN_OPTION, JSON_OPTION } from "../command.ts";

export const DELIVERY_COMMANDS: readonly CommandSpec[] = [
  {
    usage: "diff <ID>",
    summary: "show what a run's commits change",
    example: "crew diff ENG-12",
    options: [{ flags: "--stat", help: "only the files, with the lines added and removed" }, JSON_OPTION],
    load: async () => (await import("../commands/diff.ts")).diff,
  },
  {
    usage: "approve <ID...>",
    summary: "push work that awaits approval, and open its pull request",
    example: "crew approve ENG-12 ENG-14",
    options: [
      { flags: "--commit <id>", help: "only if the branch is still at the commit that you read" },
      { flags: "--anyway", help: "overrule what the run has stopped for: a secret, a large file, a dropped commit" },
      DRY_RUN_OPTION,
    ],
    load: async () => (await import("../commands/steer.ts")).approve,
  },
  {
    usage: "reject <ID> <why...>",
    summary: "send work that awaits approval back to its agent",
    example: 'crew reject ENG-12 "Keep the old endpoint working"',
    options: [DRY_RUN_OPTION],
    load: async () => (await import("../commands/steer.ts")).reject,
  },
  {
    usage: "review <branch>",
    summary: "have the reviewer read any branch, and print its findings",
    example: "crew review my-branch --agent codex",
    options: [
      { flags: "--repo <name>", help: "the repository; by default the one that you are in" },
      { flags: "--agent <model>", help: "who reviews, in place of team.reviewer" },
      JSON_OPTION,
    ],
    load: async () => (await import("../commands/review.ts")).review,
  },
];
