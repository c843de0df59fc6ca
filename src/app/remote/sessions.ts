import { badInput } from "../../domain/errors.ts";
import type { Command } from "../../domain/host.ts";
import type { RunnerSession } from "../../domain/runner.ts";
import type { Crew } from "../../engine/crew.ts";
import { viewedSession } from "../../wiring.ts";

/** A session that shows a run goes by that name, not by the script that it runs. */
export async function sessionsOn(crew: Crew, runner: string): Promise<RunnerSession[]> {
  const found = await (await crew.runner(runner)).sessions();
  return found.map((each) => ({ ...each, command: viewedSession(each.command) ?? crew.redact(each.command) }));
}

/** The command that opens the session with that id, else with that whole command, else with that part of one. */
export async function attachCommand(crew: Crew, runner: string, wanted: string): Promise<Command> {
  const all = await sessionsOn(crew, runner);
  const ways = [
    all.filter(({ id }) => id === wanted),
    all.filter(({ command }) => command === wanted),
    all.filter(({ command }) => wanted !== "" && command.includes(wanted)),
  ];
  const ids = ways.find((found) => found.length > 0)?.map(({ id }) => id) ?? [];
  if (ids[0] !== undefined && ids.length === 1) return (await crew.runner(runner)).attach(ids[0]);
  const problem =
    ids.length > 1 ? `several sessions that match "${wanted}": ${ids.join(", ")}` : `no session "${wanted}"`;
  throw badInput(
    `${runner} has ${problem}`,
    `Give an id from \`crew remote sessions ${runner}\`. For a ticket, use \`crew attach\`.`,
  );
}
