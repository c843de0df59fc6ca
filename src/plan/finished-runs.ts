import { deliveryOf, isIn, isMerged, type Run } from "../domain/run.ts";
import { pullRequestOf, type World } from "../domain/world.ts";
import { nextMessage } from "./messages.ts";

export interface Judged {
  run: Run;
  finished: boolean;
  why: string;
}

export function isSeenMerged(run: Run, world: World): boolean {
  return isMerged(run) || pullRequestOf(run, world)?.state === "merged";
}

/** Whether nobody, agent or person, has more to do in the run's worktree. `unmerged` also takes what is only delivered. */
export function judgeFinished(run: Run, world: World, unmerged: boolean): Judged {
  const take = (why: string): Judged => ({ run, finished: true, why });
  const leave = (why: string): Judged => ({ run, finished: false, why });
  const ticket = world.source?.tickets.get(run.ticket.id);
  const closed = ticket?.status === "terminal" ? `its ticket is ${ticket.statusName}` : undefined;
  const itIs = `it is ${run.state.name}`;
  if (isIn(run, "cleaning-up")) return take("its cleanup was cut short");
  if (isIn(run, "preparing", "working", "verifying", "needs-input", "paused"))
    return leave(closed ? `${itIs}, though ${closed}` : itIs);
  if (closed) return take(closed);
  if (isIn(run, "failed")) return leave("it failed, and `crew resume` can continue it");
  if (!isIn(run, "in-review")) return leave(itIs);
  if (isSeenMerged(run, world)) return take("its pull request was merged");
  if (ticket?.status === "todo") return leave("its ticket was moved back");

  const activity = world.observations.get(run.name)?.launch?.report?.activity.kind;
  if (run.attempt.jobs.length > 0 || nextMessage(run) || activity === "working" || activity === "asking") {
    return leave("its agent has more to do");
  }
  const { pushed, delivered, pullRequest } = deliveryOf(run);
  const local = pushed === delivered ? undefined : "its work is only on the local branch";
  const open = pullRequest ? "its pull request is open" : local;
  if (open === undefined) return take("its work is pushed");
  return unmerged ? take(open) : leave(`${open}; --unmerged takes it`);
}
