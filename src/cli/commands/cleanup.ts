import type { Crew } from "../../engine/crew.ts";
import { clearDamaged, findFinishedRun, findRun, noSuchRun } from "../../engine/steer.ts";
import { CrewError } from "../../model/errors.ts";
import { LOCAL_HOST } from "../../model/host.ts";
import { cleanUp } from "../../plan/intents.ts";
import { runName } from "../../plan/plan.ts";
import type { Handler } from "../command.ts";
import { say } from "../output.ts";
import { withCrew } from "../session.ts";
import { steerOrDescribe } from "../steering.ts";

async function cleanUpWithoutRecord(crew: Crew, identifier: string, dryRun: boolean): Promise<string> {
  const name = runName(identifier);
  if (!crew.runs.list().damaged.some((run) => run.name === name)) {
    if (findFinishedRun(crew, identifier) === undefined) throw noSuchRun(crew, identifier);
    return `${identifier} is already cleaned up. \`crew status ${identifier}\` shows what was saved.`;
  }
  if (dryRun) return `${identifier} would have its worktrees saved and removed, and its damaged record set aside.`;
  const left = await clearDamaged(crew, name, [LOCAL_HOST]);
  if (left.length > 0) throw new CrewError(`Left in place: ${left.join("\n")}`);
  return `${identifier} is cleaned up, and its damaged record is set aside.`;
}

export const cleanup: Handler<{ dryRun?: boolean }> = ([identifier = ""], { dryRun = false }) =>
  withCrew({ quiet: dryRun }, async (crew) => {
    const run = findRun(crew, identifier);
    if (run) return steerOrDescribe(crew, run, cleanUp, dryRun);
    say(await cleanUpWithoutRecord(crew, identifier, dryRun));
    return 0;
  });
