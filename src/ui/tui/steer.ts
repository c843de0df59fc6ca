import { randomUUID } from "node:crypto";
import type { Crew } from "../../engine/crew.ts";
import { ask, requireRun, steer } from "../../engine/steer.ts";
import { approve, type Intent, pause, reject, resume, send } from "../../plan/intents.ts";
import { isWatching } from "../../store/watcher.ts";
import type { Order } from "./scene.ts";

const DONE = {
  send: "has your message queued",
  reject: "is sent back",
  approve: "is approved",
  pause: "is paused",
  resume: "is resumed",
};

function intentOf(order: Order, from: string): Intent {
  if (order.kind === "approve") return approve(order.commit);
  return "text" in order
    ? { send, reject }[order.kind]({ id: randomUUID(), from, text: order.text })
    : { pause, resume }[order.kind];
}

/** Does what the command of the same name does, and says how it went. */
export async function carryOut(crew: Crew, order: Order): Promise<string> {
  const run = requireRun(crew, order.run.run);
  const intent = intentOf(order, crew.machine);
  // A watching crew acts on what is asked at its next pass.
  const changed = (await isWatching(crew.stateDir))
    ? await ask(crew, run, intent)
    : (await steer(crew, run, intent)).changed;
  if (!changed) return `${order.run.ticket} is ${run.state}; nothing changed.`;
  return order.kind === "send" && order.run.dialog
    ? `${order.run.ticket} ${DONE.send}, behind a question that you must attach to answer.`
    : `${order.run.ticket} ${DONE[order.kind]}.`;
}
