import { join } from "node:path";
import PQueue from "p-queue";
import type { ActionOf } from "../../domain/action.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import { freshChecking } from "../../domain/round.ts";
import { holdsSlot, newRun, patched, type Run, type RunPatch } from "../../domain/run.ts";
import { runnerSettings } from "../../domain/runner.ts";
import { freePortBlock } from "../../jobs/ports.ts";
import { withLock } from "../../os/lock.ts";
import { requestedTeam } from "../../plan/rounds/team.ts";
import { standingOf } from "../../plan/standing.ts";
import { ending } from "../../plan/transitions.ts";
import type { RunHandle } from "../run-handle.ts";
import { commentOn } from "./report.ts";

// Taking turns here keeps the order of the plan, and spares this process from polling its own lock.
const turns = new PQueue({ concurrency: 1 });

/** Counts again under a lock, since another crew process may have seen the same free slot. */
function withFreeSlot(
  handle: RunHandle,
  { slotLimit, host }: { slotLimit: number | undefined; host: string },
  take: (others: Run[]) => Promise<void> | void,
): Promise<"stop" | undefined> {
  const { crew, name, stored } = handle;
  return turns.add(() =>
    withLock(join(crew.stateDir, "locks", "slots"), async () => {
      const others = crew.runs.list().runs.filter((run) => run.name !== name);
      const hasOne = stored !== undefined && holdsSlot(stored);
      const holders = others.filter(holdsSlot);
      const capacity = host === LOCAL_HOST ? undefined : runnerSettings(crew.config.remote, host).capacity;
      const isFull =
        holders.length >= (slotLimit ?? Infinity) ||
        holders.filter((run) => run.host === host).length >= (capacity ?? Infinity);
      if (!hasOne && isFull) return "stop";
      await take(others);
      return undefined;
    }),
  );
}

export function admit(handle: RunHandle, { patch, slotLimit }: ActionOf<"admit">): Promise<"stop" | undefined> {
  return withFreeSlot(handle, { slotLimit, host: handle.run.host }, () => handle.update(patch));
}

/** A new conversation under a new claim, in the same worktree. */
function nextAttempt(run: Run): RunPatch {
  return {
    ...ending(run),
    attempt: run.attempt + 1,
    claim: undefined,
    targetStatus: undefined,
    reported: {},
    introduced: false,
    turnOver: false,
    sessionId: undefined,
    summary: undefined,
    // Closing it is no verdict on the new attempt, whose delivery adopts it if it is still open.
    pullRequest: undefined,
    cleanup: undefined,
    retries: 0,
  };
}

export async function start(handle: RunHandle, action: ActionOf<"start">): Promise<"stop" | undefined> {
  const { crew, name, stored } = handle;
  const { id, identifier, title, url } = action.ticket;
  const { model, repository, host } = action;
  const again = stored?.targetStatus !== undefined;
  const reason = again ? "the ticket was moved back" : "";
  const chosen = {
    ticket: { id, identifier, title, url },
    model,
    repository,
    host,
    standing: { ...standingOf(action.ticket, Date.now()), startedIn: action.ticket.statusName },
    state: "preparing",
    reason,
  } as const;

  const checking = freshChecking(requestedTeam(action.ticket.description));
  const outcome = await withFreeSlot(handle, action, async (others) => {
    const now = Date.now();
    if (stored)
      return handle.save(
        patched(
          stored,
          {
            ...(again ? nextAttempt(stored) : {}),
            ...chosen,
            briefed: false,
            checking: { ...checking, relayed: stored.checking.relayed, overruled: stored.checking.overruled },
          },
          now,
        ),
      );
    const taken = others.map((run) => run.ports);
    const ports = await freePortBlock(crew.config.orchestrator.ports, taken, `${crew.stateDir}/${name}`);
    handle.save(newRun({ name, ports, checking, ...chosen }, now));
  });
  if (outcome === "stop") return outcome;
  for (const warning of action.warnings) handle.event("run.warning", warning, { severity: "warning" });
  if (stored && again) {
    // The old comment is already settled, so no more than its wording is lost if this fails.
    commentOn(crew, { ...stored, state: "done", reason, attention: undefined }).catch(() => {});
  }
  return undefined;
}
