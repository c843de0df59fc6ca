import type * as z from "zod";
import type { PathField } from "../../domain/config/fields.ts";
import { badInput } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import { RUNNER_NAME, type Runner, type RunnerConfig, type RunnerProvider } from "../../domain/runner.ts";
import { ssh } from "./ssh/kind.ts";

/** By the value of `remote.provider`. The first is the default. */
const KINDS = {
  sprite: { open: async (config, local) => (await import("./sprite/runner.ts")).spriteRunner(config, local) },
  ssh,
} satisfies Record<string, RunnerProvider>;
const PROVIDERS: Record<string, RunnerProvider> = KINDS;

/** The providers' keys in `remote`, and in each of its runners, as a user writes them. */
export type RunnerOptions = { provider?: keyof typeof KINDS } & z.input<z.ZodObject<ReturnType<typeof ssh.options>>>;

export const RUNNER_PROVIDERS = Object.keys(PROVIDERS) as [string, ...string[]];

export function runnerOptions(path: PathField): object {
  return Object.assign({}, ...Object.values(PROVIDERS).map(({ options }) => options?.(path)));
}

export async function openRunner(config: RunnerConfig, local: Host): Promise<Runner> {
  if (RUNNER_NAME.test(config.name)) return (PROVIDERS[config.provider] as RunnerProvider).open(config, local);
  throw badInput(
    `${JSON.stringify(config.name)} is not a runner's name`,
    "Use a Sprite's name, or an SSH host or alias, that starts with a letter or a digit.",
  );
}

export { localHost } from "./local.ts";
