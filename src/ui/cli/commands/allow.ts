import { LOCAL_HOST } from "../../../domain/host.ts";
import { allDenials, allowAndRecord, obstaclesTo, shareAllowList } from "../../../engine/allow.ts";
import { stateDir } from "../../../os/paths.ts";
import { openJournal } from "../../../store/journal/journal.ts";
import { openRunStore } from "../../../store/runs.ts";
import { say } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

export const allow: Handler<{ dryRun?: boolean }> = async ([host = ""], { dryRun = false }) => {
  const journal = openJournal(stateDir(), { redact: (text) => text });
  const { rule, file, added } = await allowAndRecord(journal, host, { dryRun });
  if (dryRun && added) return void say(`${rule} would be added to ${file}.`);
  const { runs } = openRunStore(stateDir()).list();
  // The config may not exist yet or may be broken, and only a runner cannot do without it.
  const usesRunners = !dryRun && runs.some((run) => run.host !== LOCAL_HOST);
  const [untold, denials] = await Promise.all([
    usesRunners ? withCrew({}, shareAllowList) : [],
    runs.length > 0 ? withCrew({ quiet: true, onlyLooks: true }, allDenials).catch(() => []) : [],
  ]);
  const problems = [...untold, ...(await obstaclesTo(rule, denials, stateDir()))];
  const effect = problems.length === 0 ? " The rule holds at once, for running agents too." : "";
  say([added ? `Added ${rule} to ${file}.${effect}` : `${rule} is already in ${file}.`, ...problems].join("\n"));
  return problems.length === 0 ? 0 : 1;
};
