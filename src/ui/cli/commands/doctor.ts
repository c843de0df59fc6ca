import { allChecks } from "../../../app/doctor/doctor.ts";
import { type FixOutcome, mend } from "../../../app/doctor/fixes.ts";
import { ACCOUNT_TRACKERS } from "../../../app/whoami.ts";
import { allPass } from "../../../domain/check.ts";
import { renderChecks } from "../../terminal/checks.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import type { Handler } from "../command.ts";

interface Options {
  json?: boolean;
  offline?: boolean;
  fix?: boolean;
  dryRun?: boolean;
}

const TRACKERS = ACCOUNT_TRACKERS.map(({ title }) => title).join(", ");
const OFFLINE_NOTE = `Not tried offline: ${TRACKERS}, fetching, pushing, GitHub's login, session use and runners.`;

function describeFix({ action, result, problem }: FixOutcome): string {
  if (result === "failed") return `Could not ${action}: ${problem}`;
  return result === "planned" ? `Would ${action}.` : `Fixed: ${action}.`;
}

export const doctor: Handler<Options> = async (_, { json, offline, fix, dryRun }) => {
  const fixes = fix ? await mend({ offline, dryRun }) : undefined;
  if (fixes && !json) say(`${fixes.map(describeFix).join("\n") || "There is nothing that --fix can mend."}\n`);
  const checks = await withProgress("Checking", () => allChecks({ offline }));
  const ok = allPass(checks) && !fixes?.some(({ result }) => result === "failed");
  if (json) printJson({ ok, checks, fixes });
  else print(renderChecks(checks) + (offline ? `\n\n${OFFLINE_NOTE}` : ""));
  return ok ? 0 : 1;
};
