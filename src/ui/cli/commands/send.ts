import { randomUUID } from "node:crypto";
import { text as readAll } from "node:stream/consumers";
import { CrewError } from "../../../domain/errors.ts";
import type { Run } from "../../../domain/run.ts";
import { requireRun, steer } from "../../../engine/steer.ts";
import { send as sendIntent } from "../../../plan/intents.ts";
import { say } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";
import { describeIntent } from "../steering.ts";

function whyItWaits({ state, attention, ticket }: Run): string {
  if (attention?.dialog)
    return `the agent is showing a question, which \`crew attach ${ticket.identifier}\` lets you answer`;
  if (state === "paused") return `the run is paused, until \`crew resume ${ticket.identifier}\``;
  return state === "working" ? "the agent cannot take one just now" : `the run is ${state}`;
}

export const send: Handler<{ dryRun?: boolean }> = ([identifier = "", ...words], { dryRun }) =>
  withCrew({ quiet: dryRun }, async (crew) => {
    const target = requireRun(crew, identifier);
    const text = words.join(" ") === "-" ? await readAll(process.stdin) : words.join(" ");
    const id = randomUUID();
    const intent = sendIntent({ id, from: crew.machine, text });
    if (dryRun) return void describeIntent(target, intent);

    const { run, pass } = await steer(crew, target, intent);
    const state = run.messages.find((message) => message.id === id)?.state;
    if (state === "undelivered") {
      throw new CrewError(`The agent of ${run.ticket.identifier} did not confirm the message, which is kept`, {
        remedy: `Look with \`crew attach ${run.ticket.identifier}\`.`,
      });
    }
    const why = pass.plan.waits[0]?.reason ?? whyItWaits(run);
    say(state === "delivered" ? "Delivered." : `Queued: ${why}. A later pass delivers it.`);
    return 0;
  });
