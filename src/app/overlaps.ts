import type { Branches } from "../domain/branches.ts";
import { groupBy } from "../os/group.ts";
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
): (run: RunView) => Promise<Pick<RunView, "overlaps" | "moreOverlaps">> {
  const filesOf = (run: RunView): string[] => (run.state === "done" ? [] : run.changedFiles);
  const changes = runs.flatMap((run) => filesOf(run).map((file) => ({ run, key: `${run.repository}\0${file}` })));
  const byFile = groupBy(changes, ({ key }) => key);
  return async (run) => {
    const shared = new Map<RunView, { files: string[]; weight: number }>();
    for (const file of filesOf(run)) {
      const changers = byFile.get(`${run.repository}\0${file}`) ?? [];
      for (const { run: other } of changers) {
        if (other === run) continue;
        const overlap = shared.get(other) ?? { files: [], weight: 0 };
        overlap.files.push(file);
        // A file that every run touches says less than one that only these two do.
        overlap.weight += 1 / changers.length;
        shared.set(other, overlap);
      }
    }
    const partners = [...shared].sort(([, one], [, other]) => other.weight - one.weight).slice(0, MAX_PARTNERS);
    const overlaps = partners.map(async ([other, { files }]) => ({
      ticket: other.ticket,
      files,
      conflict: await wouldConflict(branches, run, other),
    }));
    return { overlaps: await Promise.all(overlaps), moreOverlaps: shared.size - partners.length };
  };
}
