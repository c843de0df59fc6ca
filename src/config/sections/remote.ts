import * as z from "zod";
import type { RemoteConfig } from "../../domain/config.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import { RUNNER_NAME } from "../../domain/runner.ts";
import { type Places, path, section, text } from "../fields.ts";
import type { Config } from "../input.ts";
import { DEFAULT_BUILD_SECRETS, withoutTrackerKey } from "./sandbox.ts";

const DEFAULT_SPRITE = "crew-claude-1";

const provider = z.enum(["sprite", "ssh"]);

const runnerName = text
  .regex(RUNNER_NAME, "must be a Sprite's name, or an SSH host or alias")
  .refine((name) => name !== LOCAL_HOST, `"${LOCAL_HOST}" is crew's name for this machine; use another alias`);

const runnerPath = text
  .refine((value) => !/^(~[^/]|\$)/.test(value), "only ~/ is expanded; write that, or the whole path")
  .transform((value) => value.replace(/^~\/*/, ""));

export function remoteSection(places: Places): z.ZodType<RemoteConfig, NonNullable<Config["remote"]>> {
  const runner = section({
    name: runnerName,
    capacity: z.int().min(1).optional(),
    isSandbox: z.boolean().optional(),
    provider: provider.optional(),
    sshConfigFile: path(places).optional(),
    repoRoot: runnerPath.optional(),
    worktreeRoot: runnerPath.optional(),
  });
  return section({
    provider: provider.optional(),
    runnerName: runnerName.optional(),
    owner: text.regex(/^\w[\w-]*$/, "must be a GitHub user or organisation").optional(),
    repoRoot: runnerPath.default("dev"),
    worktreeRoot: runnerPath.default("groundcrew/worktrees"),
    secretNames: z.array(withoutTrackerKey).default(DEFAULT_BUILD_SECRETS),
    sshConfigFile: path(places).optional(),
    runners: z
      .array(runner)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "names a runner twice")
      .default([]),
  })
    .refine((remote) => remote.provider !== "ssh" || remote.runnerName !== undefined || remote.runners.length > 0, {
      path: ["runnerName"],
      error: 'is required with provider "ssh": give a host or an alias',
    })
    .transform(({ provider, runnerName, runners, owner, secretNames, ...places }) => {
      const defaults = { ...places, provider: provider ?? "sprite" };
      const name = runnerName ?? runners[0]?.name ?? DEFAULT_SPRITE;
      const listed: typeof runners = runners.length > 0 ? runners : [{ name }];
      return {
        runnerName: name,
        owner,
        secretNames,
        defaults,
        configured: provider !== undefined || runnerName !== undefined || runners.length > 0,
        runners: listed.map((each) => ({
          ...each,
          provider: each.provider ?? defaults.provider,
          sshConfigFile: each.sshConfigFile ?? defaults.sshConfigFile,
          repoRoot: each.repoRoot ?? defaults.repoRoot,
          worktreeRoot: each.worktreeRoot ?? defaults.worktreeRoot,
        })),
      };
    });
}
