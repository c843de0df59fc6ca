import { allowAndRecord, shareAllowList } from "../../engine/allow.ts";
import { LOCAL_HOST } from "../../model/host.ts";
import { stateDir } from "../../os/paths.ts";
import { openJournal } from "../../store/journal/journal.ts";
import { openRunStore } from "../../store/runs.ts";
import type { Handler } from "../command.ts";
import { say } from "../output.ts";
import { withCrew } from "../session.ts";

export const allow: Handler<{ dryRun?: boolean }> = async ([host = ""], { dryRun = false }) => {
  const journal = openJournal(stateDir(), { redact: (text) => text });
  const { rule, file, added } = await allowAndRecord(journal, host, { dryRun });
  if (dryRun && added) return void say(`${rule} would be added to ${file}.`);
  // Only a runner needs the config, which may not exist yet.
  const usesRunners =
    !dryRun &&
    openRunStore(stateDir())
      .list()
      .runs.some((run) => run.host !== LOCAL_HOST);
  const problems = usesRunners ? await withCrew({}, shareAllowList) : [];
  const effect = problems.length === 0 ? " Running agents can reach it now." : "";
  say([added ? `Added ${rule} to ${file}.${effect}` : `${rule} is already in ${file}.`, ...problems].join("\n"));
  return problems.length === 0 ? 0 : 1;
};
