import type { ResolvedConfig } from "../domain/config.ts";
import { listIfPresent } from "../os/files.ts";
import { stateDir } from "../os/paths.ts";

/** On this machine: a folder for each runner, with the scripts of the terminals that show its runs. */
export function runnersDirectory(state: string): string {
  return `${state}/runners`;
}

/** The runners that the config names. The default Sprite needs no config, so it counts once a run has used it. */
export function runnerNames({ remote }: ResolvedConfig, state = stateDir()): string[] {
  const used = listIfPresent(runnersDirectory(state));
  return remote.runners.map(({ name }) => name).filter((name) => remote.configured || used.includes(name));
}
