import type { Action } from "../domain/action.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { checkoutOf, isIn, type Run, runName } from "../domain/run.ts";
import { runPaths } from "../domain/run-paths.ts";
import { Loop } from "../engine/loop.ts";
import { clearDamaged } from "../engine/reap/reap.ts";
import { bytesHeld } from "../os/disk.ts";
import { isSeenMerged, type Judged, judgeFinished } from "../plan/finished-runs.ts";
import { cleanUp } from "../plan/intents.ts";
import { runnerNames } from "../remote/names.ts";
import { ask } from "./commands/steer.ts";
import type { Crew } from "./crew.ts";
import type { Leftover } from "./reap.ts";
import { latest } from "./runs.ts";

const ENDING: readonly Action["type"][] = ["change", "halt", "cleanup", "link", "move", "comment", "archive"];

export interface Cleaned extends Judged {
  bytes: number;
  /** Set when a finished run is still there. */
  leftBecause?: string;
}

async function bytesOf(crew: Crew, run: Run): Promise<number> {
  const { worktree } = checkoutOf(run);
  if (worktree === undefined) return 0;
  const { host } = await crew.site(run.host);
  return bytesHeld(host, [worktree.path, runPaths(host.stateDir, worktree.run).root]);
}

/** One loop that sees only these runs, so that they end side by side and nothing else is touched. */
async function passOver(crew: Crew, names: ReadonlySet<string>): Promise<Map<string, string>> {
  const list: Crew["runs"]["list"] = () => ({
    runs: crew.runs.list().runs.filter(({ name }) => names.has(name)),
    damaged: [],
  });
  const { failures } = await new Loop({ ...crew, runs: { ...crew.runs, list } }, { perform: ENDING }).run();
  return new Map(failures.map(({ identifier, reason }) => [identifier, reason]));
}

/** Cleans up every finished run. `problems` are the sources that did not answer. */
export async function cleanUpFinished(
  crew: Crew,
  { dryRun, unmerged }: { dryRun: boolean; unmerged: boolean },
): Promise<{ runs: Cleaned[]; problems: string[] }> {
  const { world, problems } = await new Loop(crew, { perform: [] }).run();
  const runs = await Promise.all(
    world.runs
      .filter((run) => !isIn(run, "done"))
      .map(async (run): Promise<Cleaned> => {
        let judged = judgeFinished(run, world, unmerged);
        const bytes = judged.finished ? await bytesOf(crew, run).catch(() => 0) : 0;
        if (dryRun || !judged.finished || crew.runs.get(run.name) === undefined) return { ...judged, bytes };
        await ask(crew, run, (current, now) => {
          judged = judgeFinished(current, world, unmerged);
          // A merged run is left to the plan, which first moves its ticket to done.
          const owesMove = isIn(current, "in-review") && isSeenMerged(current, world);
          return judged.finished && !owesMove ? cleanUp(current, now) : undefined;
        });
        return { ...judged, bytes };
      }),
  );
  const names = new Set(runs.filter(({ finished }) => finished).map(({ run }) => run.name));
  if (dryRun || names.size === 0) return { runs, problems };

  const failures = await passOver(crew, names);
  const outcome = (each: Cleaned): Cleaned => {
    const run = latest(crew, each.run);
    const blocked =
      run.state.reason.code === "cleanup-blocked"
        ? run.state.reason.message
        : "it is not done yet; the next pass goes on with it";
    const leftBecause = isIn(run, "done") ? undefined : (failures.get(run.ticket.identifier) ?? blocked);
    return { ...each, run, leftBecause };
  };
  return { runs: runs.map((each) => (each.finished ? outcome(each) : each)), problems };
}

/** Saves and removes what a run with a damaged record has left, and sets the record aside. */
export function cleanUpDamaged(crew: Crew, identifier: string): Promise<Leftover[]> {
  return clearDamaged(crew, [LOCAL_HOST, ...runnerNames(crew.config)], runName(identifier));
}
