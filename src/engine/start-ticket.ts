import { CrewError } from "../domain/errors.ts";
import type { Run } from "../domain/run.ts";
import type { Ticket } from "../domain/ticket.ts";
import { ON_HOLD } from "../plan/slots.ts";
import type { Crew } from "./crew.ts";
import { Loop, type Pass } from "./loop.ts";

/** Why a ticket that has just been filed is not started, if it is not. */
export function whyFiledTicketWaits(crew: Crew): string | undefined {
  return crew.queue.launchesHeld() ? `It waits, because ${ON_HOLD}.` : undefined;
}

/** Starts one ticket as the run `name`, whatever its label and the cap. Throws, with the reason, if it has to wait. */
export async function startNow(crew: Crew, ticket: Ticket, name: string): Promise<{ run: Run; pass: Pass }> {
  const pass = await new Loop(crew, { only: { name, ticket } }).run();
  const [wait] = pass.plan.waits;
  const run = crew.runs.get(name);
  if (wait !== undefined || run === undefined) {
    throw new CrewError(`${ticket.identifier} did not start: ${wait?.reason ?? pass.problems.join("; ")}`);
  }
  return { run, pass };
}
