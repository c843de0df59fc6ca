import { badInput, CrewError } from "../domain/errors.ts";
import { type Run, runName } from "../domain/run.ts";
import type { Crew } from "./crew.ts";

export { type LaunchOutput, outputReader, runOutput } from "../engine/output.ts";

/** What can name a file. */
const NAME = /^\w[\w.-]*$/;

/** By the ticket's identifier now, or the one that it had when it started. */
export function findRun(crew: Crew, identifier: string): Run | undefined {
  const name = runName(identifier);
  const named = NAME.test(name) ? crew.runs.get(name) : undefined;
  if (named && runName(named.ticket.identifier) === name) return named;
  const { runs } = crew.runs.list();
  return runs.find((run) => runName(run.ticket.identifier) === name) ?? runs.find((run) => run.name === name);
}

export function findFinishedRun(crew: Crew, identifier: string): Run | undefined {
  if (!NAME.test(identifier)) return undefined;
  const name = runName(identifier);
  // All of the history is read only for a ticket that moved to another team, or a mistake.
  return (
    crew.runs.finished(name).at(-1) ?? crew.runs.finished().findLast((run) => runName(run.ticket.identifier) === name)
  );
}

export function refuseUnknownRun(crew: Crew, identifier: string): never {
  const damaged = crew.runs.list().damaged.find(({ name }) => name === runName(identifier));
  throw damaged
    ? new CrewError(damaged.problem, { remedy: `\`crew cleanup ${identifier}\` saves its work and clears it.` })
    : badInput(`${identifier} has no active run`, "`crew status` lists the runs.");
}

export function requireRun(crew: Crew, identifier: string): Run {
  return findRun(crew, identifier) ?? refuseUnknownRun(crew, identifier);
}

/** The active run, or else the ticket's last finished one. */
export function anyRun(crew: Crew, identifier: string): Run {
  return findRun(crew, identifier) ?? findFinishedRun(crew, identifier) ?? refuseUnknownRun(crew, identifier);
}

/** The run as it is now, even if it has been archived since. */
export function latest(crew: Crew, run: Run): Run {
  return crew.runs.get(run.name) ?? findFinishedRun(crew, run.name) ?? run;
}
