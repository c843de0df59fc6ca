import type { Action } from "../domain/action.ts";
import type { Launch } from "../domain/attempt.ts";
import type { ResolvedConfig } from "../domain/config.ts";
import { explain, isTransient } from "../domain/errors.ts";
import type { RunPatch } from "../domain/patch.ts";
import { because } from "../domain/reason.ts";
import type { Run } from "../domain/run.ts";
import type { LaunchObservation } from "../domain/world.ts";
import { change, ending, withLaunch, withMessages } from "./changes.ts";
import type { Situation } from "./situation.ts";
import { beginTurn, pause, retryOrFail, wait } from "./transitions.ts";

// A terminal can be there a moment before its script's first note; cmux first starts the user's shell.
const UNCONFIRMED_PATIENCE_MS = 3000;
const OPENED_PATIENCE_MS = 60_000;
const UNANSWERED_RETRY_MS = 30_000;

export interface LaunchSituation extends Omit<Situation, "seen"> {
  launch: Launch;
  seen: LaunchObservation;
}

function started({ run, launch, seen, world: { now } }: LaunchSituation, generation: string | undefined): RunPatch {
  return {
    ...withLaunch(run, { phase: "running", startedAt: now, generation }),
    // An agent that stays open can start and still drop its prompt, so it has to show that it took it.
    ...(!seen.interactive &&
      withMessages(run, (message) => message.launch === launch.sequence && { state: "delivered", at: now })),
    ...beginTurn(),
    started: true,
    promptDelivered: true,
    installed: true,
    worked: true,
    retries: run.attempt.started ? run.attempt.retries : 0,
  };
}

/** Its script died under a terminal server that lives on. Unlike a reboot, that can be its own doing and can recur. */
export function wasKilled({ launch, seen }: LaunchSituation): boolean {
  return seen.terminal === "lost" && launch.generation !== undefined && seen.generation === launch.generation;
}

export function failed({ run, world, policy }: LaunchSituation, cause: string, exitCode?: number): RunPatch {
  return { ...ending(run, exitCode), ...retryOrFail(run, cause, policy.config.orchestrator, world.now) };
}

/** Follows a launch from its open terminal, through the install step, to a started agent. */
export function followLaunch(situation: LaunchSituation): Action[] {
  const { run, launch, seen, policy, alarm } = situation;
  const { stage, exitCode } = seen.progress;
  const generation = launch.generation ?? (seen.terminal === "open" ? seen.generation : undefined);
  const fail = (cause: string): Action[] => change(failed(situation, cause, exitCode));
  const isOlderThan = (ms: number): boolean => alarm.hasCome(launch.at + ms);

  if (stage === "running" || stage === "exited") return change(started(situation, generation));
  if (stage === "install-failed") return fail(`the install step exited with code ${exitCode}`);
  if (seen.terminal === "unknown") return [];
  if (seen.terminal === "closed") return change(pause(run, "terminal-closed", "its terminal was closed"), "person");
  if (wasKilled(situation)) return fail("its launch script was killed");
  if (seen.terminal === "lost") return change(ending(run));

  if (stage === "installing") {
    const minutes = policy.config.orchestrator.installTimeoutMinutes;
    if (isOlderThan(minutes * 60_000))
      return fail(`the install step took over ${minutes} min (orchestrator.installTimeoutMinutes)`);
    if (launch.phase === "installing") return [];
    return change({
      ...withLaunch(run, { phase: "installing", generation }),
      reason: because("installing", "installing"),
    });
  }
  // With no generation, crew died while opening, and the terminal that is there may be the last launch's.
  if (launch.generation === undefined) return isOlderThan(UNCONFIRMED_PATIENCE_MS) ? change(ending(run)) : [];
  return isOlderThan(OPENED_PATIENCE_MS) ? fail("its terminal opened but never ran the launch script") : [];
}

/** After an error on the way to a launch. The terminal may have opened although the answer was lost, so that is ended. */
export function afterLaunchError(run: Run, error: unknown, config: ResolvedConfig, now: number): RunPatch {
  if (isTransient(error) && run.attempt.started) {
    const retryAt = error.retryAt ?? now + UNANSWERED_RETRY_MS;
    return { ...ending(run), ...wait(run, because("unanswered", explain(error)), retryAt) };
  }
  return { ...ending(run), ...retryOrFail(run, explain(error), config.orchestrator, now) };
}
