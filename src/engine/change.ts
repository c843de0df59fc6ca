import { changeOf, type Run } from "../model/run.ts";
import type { Crew } from "./crew.ts";
import { currentView } from "./view.ts";

const MOST_DIFF_BYTES = 10 * 1024 * 1024;

/** What the run's branch changes, after importing its latest commits. Past `limit` it is cut. */
export async function runDiff(
  crew: Crew,
  run: Run,
  limit = MOST_DIFF_BYTES,
): Promise<{ from: string; commit: string; text: string; cut: boolean }> {
  await currentView(crew, run.name);
  const { from, commit } = changeOf(crew.runs.get(run.name) ?? run);
  return { from, commit, ...(await crew.branches.diff(run.repository, from, commit, limit)) };
}
