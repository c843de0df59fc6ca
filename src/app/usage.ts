import type { Run } from "../domain/run.ts";
import { type Spending, spendingOf } from "../domain/spending.ts";
import { costOf, tokensUsed } from "../domain/usage.ts";
import { groupBy } from "../os/group.ts";
import { readReviewUsage } from "../store/review-usage.ts";
import { openRunStore } from "../store/runs.ts";
import { readSpent } from "../store/usage-index.ts";

const MAX_TICKETS = 50;

export const USAGE_GROUPS = ["ticket", "model", "day", "role"] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];

export interface UsageRow {
  key: string;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** Only what agents reported; undefined when none did. */
  costUsd: number | undefined;
}

export function rowsBy(all: readonly Spending[], group: UsageGroup, sinceDay = ""): UsageRow[] {
  const recent = all.filter(({ day }) => day >= sinceDay);
  const groups = groupBy(recent, (usage) => usage[group]);
  const rows = [...groups].map(([key, members]) => {
    const sum = (field: "input" | "output" | "cacheRead" | "cacheWrite"): number =>
      members.reduce((total, usage) => total + usage[field], 0);
    const cached = { cacheRead: sum("cacheRead"), cacheWrite: sum("cacheWrite") };
    return { key, input: sum("input"), output: sum("output"), ...cached, costUsd: costOf(members) };
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  return rows.sort((first, second) => compare(first.key, second.key));
}

export function usageBy(runs: readonly Run[], group: UsageGroup, sinceDay = ""): UsageRow[] {
  return rowsBy(runs.flatMap(spendingOf), group, sinceDay);
}

/** Of these runs, and of `crew review`. */
export function allSpending(stateDir: string, runs: readonly Run[]): Spending[] {
  return [...runs.flatMap(spendingOf), ...readReviewUsage(stateDir)];
}

/**
 * Read without the config, so that usage can be seen while that does not load. Unless `whole`, only the latest tickets
 * have rows of their own, and `cut` says whether there are others.
 */
export function readUsage(
  stateDir: string,
  groups: readonly UsageGroup[],
  { sinceDay = "", whole }: { sinceDay?: string; whole: boolean },
): { tables: [UsageGroup, UsageRow[]][]; cut: boolean } {
  const ofRuns = readSpent(stateDir, openRunStore(stateDir));
  const reviews = readReviewUsage(stateDir);
  const [totals, latest] = [ofRuns.totals.concat(reviews), ofRuns.latest.concat(reviews)];
  const all = (): Spending[] => ofRuns.all().concat(reviews);
  const isWanted = ({ day }: Spending): boolean => day >= sinceDay;
  const tickets = new Set([...new Set(latest.filter(isWanted).map(({ ticket }) => ticket))].slice(0, MAX_TICKETS));
  const listed = latest.filter((row) => isWanted(row) && tickets.has(row.ticket));
  const rowsFor = (group: UsageGroup): Spending[] => (group !== "ticket" ? totals : whole ? all() : listed);
  return {
    tables: groups.map((group) => [group, rowsBy(rowsFor(group), group, sinceDay)]),
    cut: !whole && tokensUsed(listed) < tokensUsed(totals.filter(isWanted)),
  };
}
