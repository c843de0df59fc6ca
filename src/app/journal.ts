import type { JournalFilter, RankedEntry } from "../domain/journal-filter.ts";
import { redactor, secretValues } from "../os/secrets.ts";
import { openJournal } from "../store/journal/journal.ts";
import { type Mark, markEntry, planMark } from "../store/journal/mark.ts";
import { followEntries, lastSequence, queryEntries } from "../store/journal/query.ts";

// The journal is asked by its state directory alone, so that it can be read while the config does not load.
export type { JournalFilter, RankedEntry } from "../domain/journal-filter.ts";
export { compactJournal } from "../store/journal/compact.ts";
export { type FilterText, parseFilter, parseWholeNumber } from "../store/journal/parse-filter.ts";
export { countEntries, lastSequence, newestFirst, queryEntries, requireEntry } from "../store/journal/query.ts";
export { describeDamage, type Verification, verifyJournal } from "../store/journal/verify.ts";

/** The last `limit` entries, oldest first, and then each new one. */
export async function* tailEntries(
  stateDir: string,
  filter: JournalFilter,
  limit: number,
): AsyncGenerator<RankedEntry> {
  // Asked first: whatever arrives during the query is then either in its answer or still to come.
  const last = await lastSequence(stateDir);
  const recent = await queryEntries(stateDir, filter, limit);
  yield* recent.toReversed();
  yield* followEntries(stateDir, { after: Math.max(last, recent[0]?.sequence ?? 0), filter });
}

export async function setPriority(stateDir: string, mark: Mark, dryRun: boolean): Promise<void> {
  const journal = openJournal(stateDir, { redact: redactor(secretValues(process.env, [])) });
  await (dryRun ? planMark(stateDir, mark) : markEntry(stateDir, journal, mark));
}
