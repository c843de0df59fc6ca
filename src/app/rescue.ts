import { badInput } from "../domain/errors.ts";
import { checkoutOf } from "../domain/run.ts";
import { type Restored, restoreWork } from "../engine/rescue/restore.ts";
import { isAbout, type SavedRef, type SavedWork, savedWork } from "../engine/rescue/saved.ts";
import { localHost } from "../wiring.ts";
import type { Crew } from "./crew.ts";

export type { KeptFiles } from "../engine/rescue/saved.ts";
export type { Restored, SavedWork };

/** What cleanups have saved, newest first: all of it, or one ticket's. */
export async function listSaved(crew: Crew, identifier: string | undefined): Promise<SavedWork[]> {
  return (await savedWork(crew, localHost())).filter((work) => identifier === undefined || isAbout(work, identifier));
}

/** A ref has the date of the commit under it, which may be far older than the cleanup that saved it. */
export function savedAt(crew: Crew, run: string, { ref, time }: SavedRef): string {
  const cleanup = crew.runs
    .finished(run)
    .findLast((past) => checkoutOf(past).removal?.saved.some((each) => each.ref === ref));
  return cleanup ? new Date(cleanup.state.since).toISOString() : time;
}

function choose(work: SavedWork | undefined, identifier: string, ref: string | undefined): SavedWork {
  if (work === undefined) {
    throw badInput(
      `Nothing is saved for ${identifier}`,
      "A cleanup saves only what the remote lacks. `crew rescue list` shows what there is.",
    );
  }
  if (ref === undefined) return work;
  const refs = work.refs.filter((each) => each.ref === ref || each.ref.endsWith(`/${ref}`));
  const kept = work.kept.filter((each) => each.refs.length === 0 || refs.some((one) => each.refs.includes(one.ref)));
  if (refs.length > 0) return { ...work, refs, kept };
  const remedy = `\`crew rescue list ${identifier}\` names its refs.`;
  throw badInput(`${identifier} has no saved ref ${ref}`, remedy);
}

export async function restoreSaved(
  crew: Crew,
  identifier: string,
  ref: string | undefined,
  dryRun: boolean,
): Promise<Restored[]> {
  const [work] = await listSaved(crew, identifier);
  return restoreWork(crew, localHost(), choose(work, identifier, ref), dryRun);
}
