import { randomUUID } from "node:crypto";
import { requireRun } from "../../../engine/steer.ts";
import * as intents from "../../../plan/intents.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";
import { steerOrDescribe } from "../steering.ts";

export const approve: Handler<{ commit?: string; anyway?: boolean; dryRun?: boolean }> = (
  [identifier = ""],
  { commit, anyway, dryRun },
) =>
  withCrew({ quiet: dryRun }, async (crew) => {
    const run = requireRun(crew, identifier);
    const code = await steerOrDescribe(crew, run, (anyway ? intents.overrule : intents.approve)(commit), dryRun);
    // Work that was stopped short has its checks still to come.
    const hoped = anyway ? ["in-review", "awaiting-approval", "verifying", "waiting"] : ["in-review"];
    return dryRun || hoped.includes(crew.runs.get(run.name)?.state ?? "") ? code : 1;
  });

export const reject: Handler<{ dryRun?: boolean }> = ([identifier = "", ...why], { dryRun }) =>
  withCrew({ quiet: dryRun }, (crew) => {
    const intent = intents.reject({ id: randomUUID(), from: crew.machine, text: why.join(" ") });
    return steerOrDescribe(crew, requireRun(crew, identifier), intent, dryRun);
  });
