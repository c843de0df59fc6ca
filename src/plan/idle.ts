// An agent that has finished stays open for a person, but not for ever, since each holds some 150 MB.
import type { Action } from "../domain/action.ts";
import { holdsSlot, isIn, isMerged, isTurnOver, type Run } from "../domain/run.ts";
import { change, ending, withLaunch } from "./changes.ts";
import type { LaunchSituation } from "./launching.ts";
import { isAwaitingConfirmation } from "./messages.ts";
import { isMemoryLow } from "./placement.ts";
import type { Rule } from "./situation.ts";

/** When memory is short, a person who has left the terminal for this long is no longer using it. */
const SHORT_PATIENCE_MS = 60_000;
const OPENING_PATIENCE_MS = 60_000;

/** The agent has finished, and the run waits for people. */
export function isResting(run: Run): boolean {
  return isIn(run, "in-review", "awaiting-approval", "needs-input") && isTurnOver(run) && !isMerged(run);
}

export const closeIdle: Rule = ({ run, seen, world, policy: { config }, alarm }) => {
  const { launch, sessionId } = run.attempt;
  if (launch?.phase !== "running" || !isTurnOver(run) || holdsSlot(run) || isAwaitingConfirmation(run)) return [];
  if (seen?.launch?.terminal !== "open") return [];
  const { usedAt = 0 } = launch;
  if (isMemoryLow(run.host, world, config)) {
    const action: Action = { type: "close-idle", quietSince: world.now - SHORT_PATIENCE_MS };
    return alarm.hasCome(usedAt + SHORT_PATIENCE_MS) ? [action] : [];
  }
  // A conversation that cannot be resumed would be lost.
  if (sessionId === undefined || (seen.launch.report?.activity.kind ?? "working") === "working") return [];
  const patience = config.orchestrator.idleMinutes * 60_000;
  const lastUse = Math.max(run.state.since, launch.at, usedAt, seen.launch.activeAt ?? 0);
  return alarm.hasCome(lastUse + patience) ? [{ type: "close-idle", quietSince: world.now - patience }] : [];
};

/** An agent that was opened again for a person has no work to do, so neither its start nor its failure moves the run. */
export function followReopening({ run, launch, seen, world: { now }, alarm }: LaunchSituation): Action[] {
  const { stage } = seen.progress;
  if (stage === "running" || stage === "exited") {
    return change(
      withLaunch(run, { phase: "running", startedAt: now, generation: launch.generation ?? seen.generation }),
    );
  }
  if (seen.terminal === "unknown") return [];
  return seen.terminal !== "open" || alarm.hasCome(launch.at + OPENING_PATIENCE_MS) ? change(ending(run)) : [];
}
