import type { Run } from "../domain/run.ts";
import { costOf } from "../domain/usage.ts";
import { groupBy } from "../os/group.ts";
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
  const all = runs.flatMap(({ ticket, usage }) => usage.map((each) => ({ ...each, ticket: ticket.identifier })));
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

/** Read without the config, so that usage can be seen while that does not load. */
export function everyRun(stateDir: string): Run[] {
  const store = openRunStore(stateDir);
  return [...store.finished(), ...store.list().runs];
}
