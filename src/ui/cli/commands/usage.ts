import { readUsage, USAGE_GROUPS, type UsageGroup } from "../../../app/usage.ts";
import { stateDir } from "../../../os/paths.ts";
import { parseTime } from "../../../text/time.ts";
import { count, dollars } from "../../../text/units.ts";
import { print, printJson } from "../../terminal/output.ts";
import { headings, table } from "../../terminal/table.ts";
import type { Handler } from "../command.ts";

export const usage: Handler<{ by?: UsageGroup; since?: string; json?: boolean }> = async (_, { by, since, json }) => {
  // Swedish dates are YYYY-MM-DD, here in local time as usage is kept.
  const sinceDay = since === undefined ? undefined : new Date(parseTime(since)).toLocaleDateString("sv");
  const whole = json === true || by !== undefined;
  const { tables: groups, cut } = readUsage(stateDir(), by ? [by] : USAGE_GROUPS, { sinceDay, whole });
  if (json) return void printJson(Object.fromEntries(groups));
  if (groups.every(([, rows]) => rows.length === 0)) return void print("No usage has been recorded.");

  const tables = groups.map(([group, rows]) => {
    const cells = rows.map((row) => [
      row.key,
      ...[row.input, row.output, row.cacheRead, row.cacheWrite].map(count),
      dollars(row.costUsd),
    ]);
    const more =
      cut && group === "ticket" ? ["These are the latest tickets; `crew usage --by ticket` lists them all."] : [];
    return table([headings(group.toUpperCase(), "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST"), ...cells])
      .concat(more)
      .join("\n");
  });
  print(tables.join("\n\n"));
};
