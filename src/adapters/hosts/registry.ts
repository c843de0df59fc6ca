import { CrewError } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import { RUNNER_NAME, type Runner, type RunnerConfig } from "../../domain/runner.ts";

const PROVIDERS: Record<RunnerConfig["provider"], () => Promise<(config: RunnerConfig, local: Host) => Runner>> = {
  sprite: async () => (await import("./sprite/runner.ts")).spriteRunner,
  ssh: async () => (await import("./ssh/runner.ts")).sshRunner,
};

/** The values of `remote.provider`. The first is the default. */
export const RUNNER_PROVIDERS = ["sprite", "ssh"] as const;

/** The keys that providers add to `remote`, and to each of `remote.runners`. */
export { sshOptions as runnerOptions } from "./ssh/options.ts";

export async function openRunner(config: RunnerConfig, local: Host): Promise<Runner> {
  if (!RUNNER_NAME.test(config.name)) {
    throw new CrewError(`${JSON.stringify(config.name)} is not a runner's name`, {
      kind: "input",
      remedy: "Use a Sprite's name, or an SSH host or alias, that starts with a letter or a digit.",
    });
  }
  return (await PROVIDERS[config.provider]())(config, local);
}

export { localHost } from "./local.ts";
