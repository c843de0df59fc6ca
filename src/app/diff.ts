import { changeOf, checkoutOf, type Run } from "../domain/run.ts";
import type { Crew } from "../engine/crew.ts";
import { replaceMatches } from "../os/secret-search.ts";
import { findTokens } from "../os/token-forms.ts";
import { currentView } from "./view.ts";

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

/** What the run's branch changes, after importing its latest commits. Past `limit` it is cut. */
export async function runDiff(crew: Crew, run: Run, limit = MAX_DIFF_BYTES): Promise<ShownDiff> {
  await currentView(crew, run.name);
  const { from, commit } = changeOf(crew.runs.get(run.name) ?? run);
  const { text, cut } = await crew.branches.diff(checkoutOf(run).repository, from, commit, limit);
  return { from, commit, ...mask(crew, run, text), cut };
}
