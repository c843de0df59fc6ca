import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { loadConfig } from "../../../config/load.ts";
import type { ResolvedConfig } from "../../../domain/config.ts";
import { CrewError } from "../../../domain/errors.ts";
import type { Crew } from "../../../engine/crew.ts";

/** What active runs stand on: under another value their tickets or clones would seem to be gone. */
const FOUNDATIONS: Record<string, (config: ResolvedConfig) => unknown> = {
  "where tickets come from": ({ tickets }) => tickets?.directory,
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
