import { describeHold, holdLaunches } from "../../../engine/hold-launches.ts";
import { requireRun } from "../../../engine/steer.ts";
import * as intents from "../../../plan/intents.ts";
import { say } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";
import { steerOrDescribe } from "../steering.ts";

function handler(intent: intents.Intent, held: boolean): Handler<{ dryRun?: boolean }> {
  return ([identifier], { dryRun }) =>
    withCrew({ quiet: dryRun }, async (crew) => {
      if (identifier !== undefined) return steerOrDescribe(crew, requireRun(crew, identifier), intent, dryRun);
      if (!dryRun) holdLaunches(crew, held);
      say(`Launches ${dryRun ? "would be" : "are"} ${describeHold(held)}.`);
      return 0;
    });
}

export const pause = handler(intents.pause, true);
export const resume = handler(intents.resume, false);
