import { CrewError } from "../../../domain/errors.ts";
import { hasStarted } from "../../../domain/run.ts";
import type { Ticket } from "../../../domain/ticket.ts";
import type { Crew } from "../../../engine/crew.ts";
import { Loop } from "../../../engine/loop.ts";
import { startNow } from "../../../engine/start-ticket.ts";
import { resume } from "../../../plan/intents.ts";
import { runName } from "../../../plan/plan.ts";
import { print, say } from "../../terminal/output.ts";
import { renderPlan } from "../../terminal/plan.ts";
import { withProgress } from "../../terminal/progress.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";
import { describeOutcome, steerOrDescribe } from "../steering.ts";

async function requireTicket(crew: Crew, identifier: string): Promise<Ticket> {
  const ticket = await (await crew.tracker()).get(identifier);
  if (ticket === undefined) {
    throw new CrewError(`There is no ticket ${identifier}`, { kind: "input", remedy: "Check the identifier." });
  }
  if (ticket.status !== "terminal") return ticket;
  const remedy = "Move it back to the todo status first.";
  throw new CrewError(`${ticket.identifier} is ${ticket.statusName}`, { kind: "input", remedy });
}

/** Starts one ticket, whatever its label and the cap, and gives the exit code. */
export async function startTicket(crew: Crew, ticket: Ticket, dryRun: boolean): Promise<number> {
  const earlier = crew.runs.list().runs.find((run) => run.ticket.id === ticket.id);
  if (earlier && ["paused", "failed"].includes(earlier.state)) {
    const startsAfresh = hasStarted(earlier) ? ticket.status === "todo" : earlier.state === "failed";
    if (!startsAfresh) return steerOrDescribe(crew, earlier, resume, dryRun);
  }

  const name = earlier?.name ?? runName(ticket.identifier);
  if (dryRun) {
    const pass = await new Loop(crew, { only: { name, ticket }, perform: [] }).run();
    print(renderPlan(pass));
    return 0;
  }
  const { run, pass } = await withProgress(`Starting ${ticket.identifier}`, () => startNow(crew, ticket, name));
  say(describeOutcome(run, pass));
  return ["failed", "paused"].includes(run.state) ? 1 : 0;
}

export const setup: Handler<{ dryRun?: boolean }> = ([identifier = ""], { dryRun = false }) =>
  withCrew({ quiet: dryRun }, async (crew, configPath) => {
    say(`Config: ${configPath}`);
    return startTicket(crew, await requireTicket(crew, identifier), dryRun);
  });
