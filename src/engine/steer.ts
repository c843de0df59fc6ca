import { CrewError } from "../domain/errors.ts";
import type { Run } from "../domain/run.ts";
import { withLock } from "../os/lock.ts";
import type { Intent } from "../plan/intents.ts";
import { runName } from "../plan/plan.ts";
import type { Crew } from "./crew.ts";
import { Loop, type Pass } from "./loop.ts";
import { RunHandle } from "./run-handle.ts";

/** By the ticket's identifier now, or the one that it had when it started. */
export function findRun(crew: Crew, identifier: string): Run | undefined {
  const name = runName(identifier);
  const { runs } = crew.runs.list();
  return runs.find((run) => runName(run.ticket.identifier) === name) ?? runs.find((run) => run.name === name);
}

export function findFinishedRun(crew: Crew, identifier: string): Run | undefined {
  if (!/^\w[\w.-]*$/.test(identifier)) return undefined;
  const name = runName(identifier);
  // All of the history is read only for a ticket that moved to another team, or a mistake.
  return (
    crew.runs.finished(name).at(-1) ?? crew.runs.finished().findLast((run) => runName(run.ticket.identifier) === name)
  );
}

export function noSuchRun(crew: Crew, identifier: string): CrewError {
  const damaged = crew.runs.list().damaged.find(({ name }) => name === runName(identifier));
  if (damaged) {
    return new CrewError(damaged.problem, { remedy: `\`crew cleanup ${identifier}\` saves its work and clears it.` });
  }
  return new CrewError(`${identifier} has no active run`, { kind: "input", remedy: "`crew status` lists the runs." });
}

export function requireRun(crew: Crew, identifier: string): Run {
  const run = findRun(crew, identifier);
  if (run === undefined) throw noSuchRun(crew, identifier);
  return run;
}

/** Records what a person wants. False when it was already so. */
export function ask(crew: Crew, run: Run, intent: Intent): Promise<boolean> {
  return withLock(crew.runs.lockPath(run.name), () => {
    const handle = new RunHandle(crew, run.name, run.ticket);
    const patch = intent(handle.run, Date.now());
    if (patch !== undefined) handle.update(patch, "person");
    return patch !== undefined;
  });
}

/** Records what a person wants, then passes over that run alone until nothing more can be done for it now. */
export async function steer(crew: Crew, run: Run, intent: Intent): Promise<{ changed: boolean; run: Run; pass: Pass }> {
  const changed = await ask(crew, run, intent);
  const pass = await new Loop(crew, { only: { name: run.name } }).run();
  return { changed, pass, run: crew.runs.get(run.name) ?? findFinishedRun(crew, run.name) ?? run };
}
