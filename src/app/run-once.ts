import { LOCAL_HOST } from "../domain/host.ts";
import { isIn } from "../domain/run.ts";
import { prefetch } from "../engine/launch/prefetch.ts";
import { Loop, type Pass } from "../engine/loop.ts";
import type { Crew } from "./crew.ts";

/** Passes until nothing more can be done now. `failed` when a run that was being started has stopped short of that. */
export async function runOnce(crew: Crew, dryRun: boolean): Promise<{ pass: Pass; failed: boolean }> {
  // A terminal that the config names and the machine lacks is an error even on an empty board.
  if (crew.config.workspaceKind !== "auto") await crew.site(LOCAL_HOST);
  const preparing = new Set<string>();
  let answered = false;
  const onPass = ({ world, trackerError }: Pass): void => {
    answered = world.source !== undefined || trackerError !== undefined;
    for (const run of world.runs) {
      if (isIn(run, "preparing")) preparing.add(run.name);
      if (isIn(run, "working")) preparing.delete(run.name);
    }
  };
  const passing = new Loop(crew, { perform: dryRun ? [] : undefined, onPass }).run();
  const pass = await passing.finally(dryRun ? undefined : prefetch(crew, () => answered));
  if (pass.trackerError !== undefined) throw pass.trackerError;
  const stopped = pass.world.runs.some((run) => preparing.has(run.name) && isIn(run, "failed", "waiting"));
  return { pass, failed: stopped || pass.failures.some(({ action }) => action === "start") };
}
