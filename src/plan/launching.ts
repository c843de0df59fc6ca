import type { Action, Policy } from "../domain/action.ts";
import type { Launch, Run } from "../domain/run.ts";
import type { LaunchObservation } from "../domain/world.ts";
import { change, ending, failed, paused, withLaunch } from "./transitions.ts";

// A terminal can be there a moment before its script's first note; cmux first starts the user's shell.
const UNCONFIRMED_PATIENCE_MS = 3000;
const OPENED_PATIENCE_MS = 60_000;

function started(run: Run, launch: Launch, generation: string | undefined, now: number): Action[] {
  return change({
    ...withLaunch(run, { phase: "running", startedAt: now, generation }),
    state: "working",
    reason: "",
    installed: true,
    introduced: true,
    worked: true,
    retries: run.targetStatus === undefined ? 0 : run.retries,
    targetStatus: run.targetStatus ?? "inProgress",
    messages: run.messages.map((message) =>
      message.launch === launch.sequence ? { ...message, state: "delivered", at: now } : message,
    ),
  });
}

/** Its script died under a terminal server that lives on. Unlike a reboot, that can be its own doing and can recur. */
export function wasKilled(launch: Launch, seen: LaunchObservation): boolean {
  return seen.terminal === "lost" && launch.generation !== undefined && seen.generation === launch.generation;
}

/** Follows a launch from its open terminal, through the install step, to a started agent. */
export function followLaunch(run: Run, launch: Launch, seen: LaunchObservation, now: number, policy: Policy): Action[] {
  const limits = policy.config.orchestrator;
  const { stage, exitCode } = seen.progress;
  const generation = launch.generation ?? (seen.terminal === "open" ? seen.generation : undefined);
  const fail = (cause: string): Action[] => change({ ...ending(run, exitCode), ...failed(run, cause, limits, now) });

  if (stage === "running" || stage === "exited") return started(run, launch, generation, now);
  if (stage === "install-failed") {
    return fail(`the install step exited with code ${exitCode}; \`crew logs ${run.ticket.identifier}\` has its output`);
  }
  if (seen.terminal === "unknown") return [];
  if (seen.terminal === "closed") return change(paused(run, "its terminal was closed"), "person");
  if (wasKilled(launch, seen)) return fail("its launch script was killed");
  if (seen.terminal === "lost") return change(ending(run));

  const age = now - launch.at;
  if (stage === "installing") {
    if (age > limits.installTimeoutMinutes * 60_000) {
      return fail(
        `the install step took over ${limits.installTimeoutMinutes} min (orchestrator.installTimeoutMinutes)`,
      );
    }
    if (launch.phase === "installing") return [];
    return change({ ...withLaunch(run, { phase: "installing", generation }), reason: "installing" });
  }
  // With no generation, crew died while opening, and the terminal that is there may be the last launch's.
  if (launch.generation === undefined) return age > UNCONFIRMED_PATIENCE_MS ? change(ending(run)) : [];
  return age > OPENED_PATIENCE_MS ? fail("its terminal opened but never ran the launch script") : [];
}
