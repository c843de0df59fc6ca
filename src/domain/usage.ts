import type { AgentPlace, TokenUsage } from "./agent.ts";
import type { RoleUsage } from "./run.ts";

/** Cache reads are left out: they dwarf the rest and cost little. */
export function tokensUsed(usage: readonly Pick<TokenUsage, "input" | "output" | "cacheWrite">[]): number {
  return usage.reduce((sum, { input, output, cacheWrite }) => sum + input + output + cacheWrite, 0);
}

export function costOf(usage: readonly Pick<TokenUsage, "costUsd">[]): number | undefined {
  const costs = usage.flatMap(({ costUsd }) => costUsd ?? []);
  return costs.length === 0 ? undefined : costs.reduce((sum, cost) => sum + cost);
}

/**
 * Names the running total that is kept in a place. A place that is removed and made again counts from nothing, under
 * a new name. A total that an earlier version of crew began has no name, like the rows that were read from it.
 */
export function tallyNamePath({ inputDir }: AgentPlace): string {
  return `${inputDir}/usage.name`;
}

/** Adds what is new in a reading of one role's running total. No figure ever goes down. */
export function withReading(known: readonly RoleUsage[], reading: readonly RoleUsage[]): RoleUsage[] {
  const isSameTally = ({ role, source }: RoleUsage): boolean =>
    role === reading[0]?.role && source === reading[0].source;
  const keyOf = ({ day, model }: RoleUsage): string => `${day} ${model}`;
  const before = new Map(known.filter(isSameTally).map((row) => [keyOf(row), row]));
  const after = new Map(reading.map((row) => [keyOf(row), row]));
  // A cost is shared out over the rows anew at each reading, so only the totals can be compared.
  const priced = (costOf(reading) ?? -1) >= (costOf([...before.values()]) ?? 0) ? after : before;
  const rows = [...new Map([...before, ...after])].map(([key, { costUsd: _, ...row }]): RoleUsage => {
    for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
      row[kind] = Math.max(row[kind], before.get(key)?.[kind] ?? 0);
    }
    const costUsd = priced.get(key)?.costUsd;
    return costUsd === undefined ? row : { ...row, costUsd };
  });
  return [...known.filter((row) => !isSameTally(row)), ...rows];
}
