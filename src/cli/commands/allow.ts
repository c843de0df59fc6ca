import { allowAndRecord } from "../../engine/allow.ts";
import { stateDir } from "../../os/paths.ts";
import { openJournal } from "../../store/journal/journal.ts";
import type { Handler } from "../command.ts";
import { say } from "../output.ts";

export const allow: Handler<{ dryRun?: boolean }> = async ([host = ""], { dryRun = false }) => {
  const journal = openJournal(stateDir(), { redact: (text) => text });
  const { rule, file, added } = await allowAndRecord(journal, host, { dryRun });
  if (!added) return void say(`${rule} is already in ${file}.`);
  say(dryRun ? `${rule} would be added to ${file}.` : `Added ${rule} to ${file}. Running agents can reach it now.`);
  return 0;
};
