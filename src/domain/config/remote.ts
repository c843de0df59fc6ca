import * as z from "zod";
import { LOCAL_HOST } from "../host.ts";
import { section, text, variableName } from "./fields.ts";

export const DEFAULT_BUILD_SECRETS = ["NPM_TOKEN", "BUF_TOKEN"];
const DEFAULT_SPRITE = "crew-claude-1";

/** What the hosts' adapters say of their part of the config. */
export interface RunnerProviders {
  /** The first is the default. */
  names: readonly [string, ...string[]];
  runnerName: RegExp;
  options: object;
}

const runnerPath = text
  .refine((value) => !/^(~[^/]|\$)/.test(value), "only ~/ is expanded; write that, or the whole path")
  .transform((value) => value.replace(/^~\/*/, ""));

function withoutUnset<T extends object>(keys: T): T {
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined)) as T;
}

// biome-ignore lint/nursery/useExplicitReturnType: the config's types are inferred from it
export function remoteSection(providers: RunnerProviders) {
  const [usual] = providers.names;
  const provider = z.enum(providers.names).optional();
  const runnerName = text
    .regex(providers.runnerName, "must be a Sprite's name, or an SSH host or alias")
    .refine((name) => name !== LOCAL_HOST, `"${LOCAL_HOST}" is crew's name for this machine; use another alias`);
  const runner = section({
    /** A Sprite's name, or an SSH host or alias. */
    name: runnerName,
    /** Most tickets in progress there. Default: only `orchestrator.maximumInProgress` limits them. */
    capacity: z.int().min(1).optional(),
    /** The SSH machine is itself the sandbox, so agents run with no bubblewrap and no allow-list. Default `false`. */
    isSandbox: z.boolean().optional(),
    provider,
    repoRoot: runnerPath.optional(),
    worktreeRoot: runnerPath.optional(),
    ...providers.options,
  });
  return section({
    /** Default `"sprite"`. */
    provider,
    /** A Sprite's name, or an SSH host or alias. Default: the first of `runners`, else `crew-claude-1`. */
    runnerName: runnerName.optional(),
    /** The GitHub owner of repositories that are named without one. Default: clone from the local clone's URL. */
    owner: text.regex(/^\w[\w-]*$/, "must be a GitHub user or organisation").optional(),
    /** Where the runner keeps its clones: absolute, or relative to its home. */
    repoRoot: runnerPath.default("dev"),
    worktreeRoot: runnerPath.default("groundcrew/worktrees"),
    /** Variables that only the install step sees. */
    secretNames: z.array(variableName).default(DEFAULT_BUILD_SECRETS),
    /** Several in place of the one, whose keys they inherit. A ticket goes to the least loaded that answers, and stays. */
    runners: z
      .array(runner)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "names a runner twice")
      .default([]),
    ...providers.options,
  })
    .refine(
      (remote) => (remote.provider ?? usual) === usual || remote.runnerName !== undefined || remote.runners.length > 0,
      {
        path: ["runnerName"],
        error: ({ input }) =>
          `is required with provider "${(input as { provider: string }).provider}": give a host or an alias`,
      },
    )
    .transform(({ provider, runnerName, runners, owner, secretNames, ...shared }) => {
      // Also for a runner that is not in the list.
      const defaults = { ...shared, provider: provider ?? usual };
      const name = runnerName ?? runners[0]?.name ?? DEFAULT_SPRITE;
      const listed: typeof runners = runners.length > 0 ? runners : [{ name }];
      return {
        runnerName: name,
        owner,
        secretNames,
        defaults,
        configured: provider !== undefined || runnerName !== undefined || runners.length > 0,
        runners: listed.map((each) => ({ ...defaults, ...withoutUnset(each) })),
      };
    });
}
