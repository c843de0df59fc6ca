import type { Action } from "../domain/action.ts";
import type { Run } from "../domain/run.ts";
import { runPaths } from "../domain/run-paths.ts";
import type { World } from "../domain/world.ts";
import { bytesHeld } from "../os/disk.ts";
import { cleanUp } from "../plan/intents.ts";
import { nextMessage } from "../plan/messages.ts";
import type { Crew } from "../engine/crew.ts";
import { Loop } from "../engine/loop.ts";
import { ask, findFinishedRun } from "../steer.ts";

const NEVER: readonly Run["state"][] = ["preparing", "working", "verifying", "needs-input", "paused"];
const ENDING: readonly Action["type"][] = ["change", "halt", "cleanup", "link", "move", "comment", "archive"];

export interface Judged {
  run: Run;
  finished: boolean;
  why: string;
}

export interface Cleaned extends Judged {
  bytes: number;
  /** Set when a finished run is still there. */
  leftBecause?: string;
}

function isMerged(run: Run, world: World): boolean {
  return run.targetStatus === "done" || world.pullRequests.get(run.pullRequest?.url ?? "")?.state === "merged";
}

/** Whether nobody, agent or person, has more to do in the run's worktree. */
function judge(run: Run, world: World, unmerged: boolean): Judged {
  const take = (why: string): Judged => ({ run, finished: true, why });
  const leave = (why: string): Judged => ({ run, finished: false, why });
  const ticket = world.board?.tickets.get(run.ticket.id);
  const closed = ticket?.status === "terminal" ? `its ticket is ${ticket.statusName}` : undefined;
  if (run.cleanup === "requested") return take("its cleanup was cut short");
  if (NEVER.includes(run.state)) return leave(closed ? `it is ${run.state}, though ${closed}` : `it is ${run.state}`);
  if (closed) return take(closed);
  if (run.state === "failed") return leave("it failed, and `crew resume` can continue it");
  if (run.state !== "in-review") return leave(`it is ${run.state}`);
  if (isMerged(run, world)) return take("its pull request was merged");
  if (ticket?.status === "todo") return leave("its ticket was moved back");

  const activity = world.observations.get(run.name)?.launch?.report?.activity.kind;
  if (run.jobs.length > 0 || nextMessage(run) || activity === "working" || activity === "asking") {
    return leave("its agent has more to do");
  }
  const local = run.pushed === run.checking.delivered ? undefined : "its work is only on the local branch";
  const open = run.pullRequest ? "its pull request is open" : local;
  if (open === undefined) return take("its work is pushed");
  return unmerged ? take(open) : leave(`${open}; --unmerged takes it`);
}

async function bytesOf(crew: Crew, { host: name, worktree }: Run): Promise<number> {
  if (worktree === undefined) return 0;
  const { host } = await crew.site(name);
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
      .filter(({ state }) => state !== "done")
      .map(async (run): Promise<Cleaned> => {
        let judged = judge(run, world, unmerged);
        const bytes = judged.finished ? await bytesOf(crew, run).catch(() => 0) : 0;
        if (dryRun || !judged.finished || crew.runs.get(run.name) === undefined) return { ...judged, bytes };
        await ask(crew, run, (latest, now) => {
          judged = judge(latest, world, unmerged);
          // A merged run is left to the plan, which first moves its ticket to done.
          const owesMove = latest.state === "in-review" && isMerged(latest, world);
          return judged.finished && !owesMove ? cleanUp(latest, now) : undefined;
        });
        return { ...judged, bytes };
      }),
  );
  const names = new Set(runs.filter(({ finished }) => finished).map(({ run }) => run.name));
  if (dryRun || names.size === 0) return { runs, problems };

  const failures = await passOver(crew, names);
  const outcome = (each: Cleaned): Cleaned => {
    const run = crew.runs.get(each.run.name) ?? findFinishedRun(crew, each.run.name) ?? each.run;
    const blocked = run.cleanup === "blocked" ? run.reason : "it is not done yet; the next pass goes on with it";
    const leftBecause = run.state === "done" ? undefined : (failures.get(run.ticket.identifier) ?? blocked);
    return { ...each, run, leftBecause };
  };
  return { runs: runs.map((each) => (each.finished ? outcome(each) : each)), problems };
}
