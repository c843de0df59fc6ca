import * as z from "zod";
import { type RoleUsage, runSchema } from "./run.ts";

const { name, createdAt, ticket, usage } = runSchema.shape;

/** As much of a run as says what it spent. */
export const tallySchema = z.object({ name, createdAt, ticket, usage });
export type Tally = z.infer<typeof tallySchema>;

/** What one ticket's role spent on one model in one day. */
export type Spending = Omit<RoleUsage, "source"> & { ticket: string };

export function spendingOf({ ticket, usage }: Tally): Spending[] {
  return usage.map(({ source: _, ...row }) => ({ ...row, ticket: ticket.identifier }));
}

/** One row for each day, model and role, naming no ticket. */
export function summed(rows: readonly Spending[]): Spending[] {
  const sums = new Map<string, Spending>();
  for (const row of rows) {
    const key = `${row.day} ${row.role} ${row.model}`;
    const sum = sums.get(key) ?? {
      ...row,
      ticket: "",
      input: 0,
      output: 0,
      cacheRead: 0,
      cacheWrite: 0,
      costUsd: undefined,
    };
    for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) sum[kind] += row[kind];
    if (row.costUsd !== undefined) sum.costUsd = (sum.costUsd ?? 0) + row.costUsd;
    sums.set(key, sum);
  }
  return [...sums.values()];
}
