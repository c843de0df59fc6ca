import { CrewError } from "../domain/errors.ts";
import type { Command } from "../domain/host.ts";
import { isIn } from "../domain/run.ts";
import { shownState } from "../domain/state.ts";
import { Loop } from "../engine/loop.ts";
import { RunHandle } from "../engine/run-handle.ts";
import { withLock } from "../os/lock.ts";
import { isResting } from "../plan/idle.ts";
import type { Crew } from "./crew.ts";
import { requireRun } from "./runs.ts";

/** The command that shows the run's terminal. An agent that was closed after it finished is resumed first. */
export async function attachCommand(crew: Crew, identifier: string): Promise<Command> {
  const run = requireRun(crew, identifier);
  const { name, ticket } = run;
  if (isResting(run) && run.attempt.sessionId !== undefined) {
    // With no crew watching, the record may not know yet that the agent is gone.
    await new Loop(crew, { tracker: false, only: { name }, perform: ["change", "halt"] }).run();
    const { openForPerson } = await import("../engine/actions/idle.ts");
    await withLock(crew.runs.lockPath(name), () => openForPerson(new RunHandle(crew, name, ticket)));
  }
  const { terminal } = await crew.site(run.host);
  if ((await terminal.list()).terminals.has(name)) return terminal.attach(name);
  const remedy = `Try \`crew ${isIn(run, "paused", "failed") ? "resume" : "status"} ${identifier}\`.`;
  throw new CrewError(`${ticket.identifier} is ${shownState(run.state)} and has no terminal`, { remedy });
}
