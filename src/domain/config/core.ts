// The config, but for what adapters add. The package's `Config` type gets each key's doc comment and default from here.
import * as z from "zod";
import { DEFAULT_PROMPT } from "./default-prompt.ts";
import { duration, type PathField, section, template, text, variableName } from "./fields.ts";
import { models } from "./models.ts";
import { notifications } from "./notifications.ts";
import { orchestrator } from "./orchestrator.ts";
import { pullRequest } from "./pull-request.ts";
import { type RunnerProviders, remoteSection } from "./remote.ts";
import { gates, team } from "./team.ts";

const NOT_IN_A_REF = /^[-/.]|[\s\p{Cc}~^:?*[\\]|\.\.|@\{|\/\/|[/.]$/u;

export function isRefName(name: string): boolean {
  return !NOT_IN_A_REF.test(name);
}

const refName = text.refine(isRefName, "must be a name that git accepts");

/** Whether it can be an entry of `knownRepositories`. */
export function isRepository(entry: string): boolean {
  const parts = entry.split("/");
  return parts.length <= 2 && parts.every((part) => /^(?!-|\.+$)[\p{L}\p{M}\p{N}_.+-]+$/u.test(part));
}

const repository = text
  .transform((entry) => entry.replace(/\/$/, ""))
  .refine(isRepository, "must be owner/repo or repo, a folder inside workspace.projectDir");

// biome-ignore lint/nursery/useExplicitReturnType: the config's types are inferred from it
export function coreShape(path: PathField, providers: RunnerProviders, logFile: string) {
  return {
    git: section({
      remote: refName.default("origin"),
      /** The base of each worktree. Default: the remote's own default branch. */
      defaultBranch: refName.optional(),
      fetchTimeoutSeconds: duration(1000).default(60),
      /** A larger file goes back to the agent in place of being pushed, unless it is in LFS. */
      maximumFileMegabytes: z.number().positive().default(50),
    }).prefault({}),
    workspace: section({
      /** The folder that holds your clones. */
      projectDir: path,
      /** Each is `owner/repo` or `repo`, cloned at `<projectDir>/<entry>`. */
      knownRepositories: z
        .array(repository)
        .min(1, "must name at least one repository")
        .transform((entries) => [...new Set(entries)]),
    }),
    orchestrator: orchestrator.prefault({}),
    models: models.prefault({}),
    prompts: section({
      /** An agent's first prompt. May use `{{ticket}}`, `{{worktree}}`, `{{url}}`, `{{title}}`, `{{description}}` and `{{context}}`. */
      initial: template(["ticket", "worktree", "url", "title", "description", "context"]).default(DEFAULT_PROMPT),
    }).prefault({}),
    /** Names of the bots, on the tracker or the forge, whose comments reach agents as a member's do. */
    trustedBots: z.array(text).default([]),
    /** Who works on a ticket besides the developer agent. Each role is off until it is written, even as `{}`. */
    team: team.prefault({}),
    gates: gates.prefault({}),
    /** What becomes of work that passes: a draft pull request, one after `crew approve`, or a local branch. */
    delivery: z.enum(["pull-request", "approve", "branch"]).default("pull-request"),
    /** How pull requests look. Each key overrides the same one in a repository's `.crew.yaml`. */
    pullRequest: pullRequest.prefault({}),
    /** The terminal. `auto` is cmux when it is usable, else tmux. */
    workspaceKind: z.enum(["auto", "tmux", "cmux"]).default("auto"),
    sandbox: section({
      /** `auto` is bubblewrap on Linux, and Safehouse on macOS. */
      kind: z.enum(["auto", "bubblewrap", "safehouse", "none"]).default("auto"),
      /** More paths that agents may read. */
      readable: z.array(path).default([]),
      /** More paths that agents may write. */
      writable: z.array(path).default([]),
      /** Names of more variables that agents may see. */
      env: z.array(variableName).default([]),
      /** More hosts that agents may reach. */
      allowHosts: z.array(text).default([]),
      /** Ports on the host's loopback that agents and gates may reach, such as a database's. */
      hostPorts: z.array(z.int().min(1).max(65_535)).max(64).default([]),
    }).prefault({}),
    /** Worktrees that `--watch` keeps checked out for recently used repositories, for quick launches. */
    spares: section({
      /** 0 turns them off. */
      perRepository: z.int().min(0).max(32).default(2),
      /** For all of them together. */
      maximumMegabytes: z.number().min(0).default(5000),
    }).prefault({}),
    /** The installs and package caches that runs share. */
    installs: section({
      /** For all of them together, on each machine. 0 turns sharing off. */
      maximumMegabytes: z.number().min(0).default(20_000),
    }).prefault({}),
    rescue: section({
      /** For how long bulky files that a cleanup moved aside are kept. Small ones stay. */
      keepBulkyDays: z.number().positive().default(30),
    }).prefault({}),
    /** Where tickets labelled `agent-remote` are worked. */
    remote: remoteSection(providers).prefault({}),
    /** How crew says that a person is needed. */
    notifications: notifications.prefault({}),
    logging: section({
      /** Default: `groundcrew.log` in crew's state folder. */
      file: path.default(logFile),
    }).prefault({}),
  };
}
