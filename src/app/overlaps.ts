import type { Branches } from "../domain/branches.ts";
import type { RunView } from "./run-view.ts";

// A lock file that every run touches would otherwise cost a merge for every pair.
const MAX_PARTNERS = 3;
const MAX_REMEMBERED = 1000;

const conflicts = new Map<string, Promise<boolean | undefined>>();

function wouldConflict(branches: Branches, one: RunView, other: RunView): Promise<boolean | undefined> {
  const [first = "", second = ""] = [one.head, other.head].sort();
  if (conflicts.size > MAX_REMEMBERED) conflicts.clear();
  const known = conflicts.get(first + second) ?? branches.wouldConflict(one.repository, first, second);
  conflicts.set(first + second, known);
  return known;
}

/** Gives a function from a run to the other live runs whose commits change the same files. */
export function overlapFinder(
  branches: Branches,
  runs: readonly RunView[],
): (run: RunView) => Promise<RunView["overlaps"]> {
  const byFile = new Map<string, RunView[]>();
  const filesOf = (run: RunView): string[] => (run.state === "done" ? [] : run.changedFiles);
  for (const run of runs) {
    for (const file of filesOf(run)) {
      const key = `${run.repository}\0${file}`;
      const changers = byFile.get(key) ?? [];
      if (changers.length <= MAX_PARTNERS) byFile.set(key, [...changers, run]);
    }
  }
  return (run) => {
    const shared = new Map<RunView, string[]>();
    for (const file of filesOf(run)) {
      for (const other of byFile.get(`${run.repository}\0${file}`) ?? []) {
        if (other !== run && !shared.get(other)?.push(file)) shared.set(other, [file]);
      }
    }
    const partners = [...shared].slice(0, MAX_PARTNERS);
    return Promise.all(
      partners.map(async ([other, files]) => ({
        ticket: other.ticket,
        files,
        conflict: await wouldConflict(branches, run, other),
      })),
    );
  };
}
