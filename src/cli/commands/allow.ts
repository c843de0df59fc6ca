import { allowHost } from "../../egress/user-list.ts";
import { stateDir } from "../../os/paths.ts";
import { openJournal } from "../../store/journal/journal.ts";
import type { Handler } from "../command.ts";
import { say } from "../output.ts";

export const allow: Handler<{ dryRun?: boolean }> = async ([host = ""], { dryRun = false }) => {
  const { rule, file, added } = allowHost(host, { dryRun });
  if (!added) return void say(`${rule} is already in ${file}.`);
  if (dryRun) return void say(`${rule} would be added to ${file}.`);
  const journal = openJournal(stateDir(), { redact: (text) => text });
  journal.append({ type: "host.allowed", severity: "info", actor: "person", summary: `allowed ${rule}` });
  await journal.flush();
  say(`Added ${rule} to ${file}. Running agents can reach it now.`);
  return 0;
};
