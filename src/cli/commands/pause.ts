import { requireRun } from "../../engine/steer.ts";
import * as intents from "../../plan/intents.ts";
import type { Handler } from "../command.ts";
import { say } from "../output.ts";
import { withCrew } from "../session.ts";
import { steerOrDescribe } from "../steering.ts";

function handler(intent: intents.Intent, held: boolean): Handler<{ dryRun?: boolean }> {
  return ([identifier], { dryRun }) =>
    withCrew({ quiet: dryRun }, async (crew) => {
      if (identifier !== undefined) return steerOrDescribe(crew, requireRun(crew, identifier), intent, dryRun);
      const outcome = held ? "on hold; agents that are running go on" : "released";
      if (dryRun) return void say(`Launches would be ${outcome}.`);
      crew.queue.holdLaunches(held);
      crew.journal.append({
        type: "launches.held",
        severity: "info",
        actor: "person",
        summary: `launches are ${outcome}`,
        payload: { held },
      });
      say(`Launches are ${outcome}.`);
      return 0;
    });
}

export const pause = handler(intents.pause, true);
export const resume = handler(intents.resume, false);
