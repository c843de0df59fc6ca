import { createHash } from "node:crypto";
import { because } from "../../domain/reason.ts";
import { onceForKey } from "../../store/outcomes.ts";
import type { Crew } from "../crew.ts";
import { type Command, noteCommand, type Outcome, type Request } from "./command.ts";
import { fileAndStart, start } from "./start.ts";
import { steer } from "./steer.ts";

function holdLaunches(crew: Crew, held: boolean, { dryRun }: Request): Outcome {
  const words = held ? "on hold; agents that are running go on" : "released";
  if (!dryRun) {
    crew.queue.holdLaunches(held);
    const summary = `launches are ${words}`;
    crew.journal.append({ type: "launches.held", severity: "info", actor: "person", summary, payload: { held } });
  }
  return { reason: because("launches", `Launches ${dryRun ? "would be" : "are"} ${words}.`) };
}

async function carryOut(crew: Crew, command: Command, request: Request): Promise<Outcome> {
  switch (command.action) {
    case "start":
      return start(crew, command.ticket, request);
    case "new":
      return fileAndStart(crew, command, request);
    case "hold-launches":
      return holdLaunches(crew, command.held, request);
    case "allow":
      return (await import("./allow.ts")).allow(crew, async () => crew, command.host, request);
    default:
      return steer(crew, command, request);
  }
}

/** The one way in for every interface. It rejects, having changed nothing, when the command is refused. */
export function execute(crew: Crew, command: Command, request: Request): Promise<Outcome> {
  if (request.dryRun) return carryOut(crew, command, request);
  // Another command under a used key is a new one, and must not be dropped as a repeat.
  const key =
    request.key &&
    createHash("sha256")
      .update(JSON.stringify([request.key, command]))
      .digest("hex");
  async function recorded(keep?: Request["keep"]): Promise<Outcome> {
    const outcome = await carryOut(crew, command, { ...request, key, keep });
    noteCommand(crew.journal, command.action, request.actor, outcome);
    return JSON.parse(JSON.stringify(outcome), (_, value) => (typeof value === "string" ? crew.redact(value) : value));
  }
  return key ? onceForKey(crew.stateDir, key, recorded) : recorded();
}
