import { LOCAL_HOST } from "../domain/host.ts";
import type { Leftover } from "../engine/reap/clear.ts";
import { reapLeftovers } from "../engine/reap/reap.ts";
import { runnerNames } from "../remote/names.ts";
import type { Crew } from "./crew.ts";

export type { Leftover };

/** Takes what no run owns, on this machine and on every runner. */
export function reapEverywhere(crew: Crew, options: { dryRun: boolean; all: boolean }): Promise<Leftover[]> {
  return reapLeftovers(crew, [LOCAL_HOST, ...runnerNames(crew.config)], options);
}
