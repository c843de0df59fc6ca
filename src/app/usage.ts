import type { RoleUsage, Run } from "../domain/run.ts";
import { costOf } from "../domain/usage.ts";
import { openRunStore } from "../store/runs.ts";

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

export function usageBy(runs: readonly Run[], group: UsageGroup, sinceDay = ""): UsageRow[] {
  const groups = new Map<string, RoleUsage[]>();
  for (const run of runs) {
    for (const usage of run.usage.filter(({ day }) => day >= sinceDay)) {
      const key = group === "ticket" ? run.ticket.identifier : usage[group];
      const members = groups.get(key) ?? [];
      groups.set(key, members);
      members.push(usage);
    }
  }
  const rows = [...groups].map(([key, members]) => {
    const sum = (field: "input" | "output" | "cacheRead" | "cacheWrite"): number =>
      members.reduce((total, usage) => total + usage[field], 0);
    const cached = { cacheRead: sum("cacheRead"), cacheWrite: sum("cacheWrite") };
    return { key, input: sum("input"), output: sum("output"), ...cached, costUsd: costOf(members) };
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  return rows.sort((first, second) => compare(first.key, second.key));
}

/** Read without the config, so that usage can be seen while that does not load. */
export function everyRun(stateDir: string): Run[] {
  const store = openRunStore(stateDir);
  return [...store.finished(), ...store.list().runs];
}
