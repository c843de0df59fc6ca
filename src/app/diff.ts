import type { FileStat } from "../domain/branches.ts";
import type { Change } from "../domain/checkout.ts";
import { changeOf, checkoutOf, type Run } from "../domain/run.ts";
import type { Crew } from "../engine/crew.ts";
import { Loop } from "../engine/loop.ts";
import { replaceMatches } from "../os/secret-search.ts";
import { findTokens } from "../os/token-forms.ts";

const MAX_DIFF_BYTES = 10 * 1024 * 1024;

export interface ShownDiff {
  from: string;
  commit: string;
  text: string;
  cut: boolean;
  /** The marks that stand for secrets in `text`. None of them occurs in the files themselves. */
  masked: string[];
}

/** Only known values and token forms are masked, never what merely stands where a secret might, since that can be code. */
function mask(crew: Crew, run: Run, diff: string): Pick<ShownDiff, "text" | "masked"> {
  const taken = new Set(diff.match(/⟦masked(?: \d+)?:/g));
  let opening = "⟦masked:";
  for (let number = 2; taken.has(opening); number++) opening = `⟦masked ${number}:`;
  const marks = new Set<string>();
  // A line's sign could pass for the start of a base64 line.
  const tokens = findTokens(diff.replace(/^\+/gm, " "));
  const text = replaceMatches(diff, [...crew.handed.of(run.name).find(diff), ...tokens], (what) => {
    const mark = `${opening} ${what.replace(/[⟦⟧\p{Cc}]/gu, " ")}⟧`;
    marks.add(mark);
    return mark;
  });
  return { text, masked: [...marks] };
}

/** After importing the run's latest commits. */
async function currentChange(crew: Crew, run: Run): Promise<Change> {
  await new Loop(crew, { tracker: false, perform: ["sync"], only: { name: run.name } }).run();
  return changeOf(crew.runs.get(run.name) ?? run);
}

export interface DiffStat extends Pick<ShownDiff, "from" | "commit"> {
  files: FileStat[];
  added: number;
  removed: number;
}

export async function statOf(crew: Crew, run: Run, { from, commit }: Change): Promise<DiffStat> {
  const files = await crew.branches.stat(checkoutOf(run).repository, from, commit);
  const sum = (kind: "added" | "removed"): number => files.reduce((total, file) => total + file[kind], 0);
  return { from, commit, files, added: sum("added"), removed: sum("removed") };
}

/** A secret can be in a file's name too. */
export async function runDiffStat(crew: Crew, run: Run): Promise<DiffStat> {
  const stat = await statOf(crew, run, await currentChange(crew, run));
  const files = stat.files.map((file) => ({
    ...file,
    path: crew.redact(file.path),
    renamedFrom: file.renamedFrom && crew.redact(file.renamedFrom),
  }));
  return { ...stat, files };
}

/** What the run's branch changes. Past `limit` it is cut. */
export async function runDiff(crew: Crew, run: Run, limit = MAX_DIFF_BYTES): Promise<ShownDiff> {
  const { from, commit } = await currentChange(crew, run);
  const { text, cut } = await crew.branches.diff(checkoutOf(run).repository, from, commit, limit);
  return { from, commit, ...mask(crew, run, text), cut };
}
