import { existsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { findConfig, loadConfig } from "../../config/load.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import { CrewError } from "../../domain/errors.ts";
import type { Crew } from "../crew.ts";
import { type CrewOptions, openCrew } from "../open.ts";

const LOOK_EVERY_MS = 400;

/**
 * Changes whenever the file that the path leads to does. Looking it up by name each time follows an editor that
 * saves by renaming and a link that is pointed elsewhere, both of which lose a file-system watch.
 */
function fileStamp(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return "unreadable";
  }
}

/** Yields after each edit, once the file has stood still for a moment, so that half a save is not read. */
export async function* edits({ path, stamp: loaded }: ConfigFile, stop: AbortSignal): AsyncGenerator<void> {
  let [taken, last] = [loaded, loaded];
  for (;;) {
    await sleep(LOOK_EVERY_MS, undefined, { signal: stop }).catch(() => {});
    if (stop.aborted) return;
    const stamp = fileStamp(path);
    if (stamp === last && stamp !== taken) {
      taken = stamp;
      yield;
    }
    last = stamp;
  }
}

/** The config file that a watch follows, and how to open a crew on what it then says. */
export interface ConfigFile {
  path: string;
  stamp: string;
  open(config: ResolvedConfig): Crew;
}

export async function openToFollow(options: CrewOptions): Promise<{ crew: Crew; file: ConfigFile }> {
  // Before the file is read, so that an edit made meanwhile counts as one.
  const stamp = fileStamp(findConfig() ?? "");
  const { config, path } = await loadConfig();
  return { crew: openCrew(config, options), file: { path, stamp, open: (next) => openCrew(next, options) } };
}

/** What active runs stand on: under another value their tickets or clones would seem to be gone. */
const FOUNDATIONS: Record<string, (config: ResolvedConfig) => unknown> = {
  "where tickets come from": ({ source }) => source.identity,
  "workspace.projectDir": ({ workspace }) => workspace.projectDir,
};

/** The config as it now is, or undefined if it means what it did. Throws if it cannot be taken up. */
export async function changedConfig(path: string, crew: Crew): Promise<ResolvedConfig | undefined> {
  if (!existsSync(path)) throw new CrewError(`${path} is gone`, { remedy: "Put it back." });
  const { config } = await loadConfig({ ...process.env, GROUNDCREW_CONFIG: path });
  if (isDeepStrictEqual(config, crew.config)) return undefined;
  const [moved] = Object.entries(FOUNDATIONS).find(([, read]) => read(config) !== read(crew.config)) ?? [];
  if (moved === undefined || crew.runs.list().runs.length === 0) return config;
  throw new CrewError(`It changes ${moved} while runs are active`, {
    remedy: "Save it again once they are finished or cleaned up.",
  });
}
