import { viewedSession } from "../../../../adapters/terminals/tmux/view.ts";
import { CrewError } from "../../../../domain/errors.ts";
import type { RunnerSession } from "../../../../domain/runner.ts";
import type { Crew } from "../../../../engine/crew.ts";
import { runInForeground } from "../../../terminal/foreground.ts";
import { print, printJson, say } from "../../../terminal/output.ts";
import { headings, table } from "../../../terminal/table.ts";
import type { Handler } from "../../command.ts";
import { withCrew } from "../../session.ts";

/** A session that shows a run goes by that name, not by the script that it runs. */
async function sessionsOn(crew: Crew, name: string): Promise<RunnerSession[]> {
  const found = await (await crew.runner(name)).sessions();
  return found.map((each) => ({ ...each, command: viewedSession(each.command) ?? crew.redact(each.command) }));
}

export const sessions: Handler<{ json?: boolean }> = ([given], { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const name = given ?? crew.config.remote.runnerName;
    const found = await sessionsOn(crew, name);
    const rows = found.map(({ id, active, directory, command }) => [id, active ? "yes" : "no", directory, command]);
    if (json) printJson({ runner: name, sessions: found });
    else if (found.length === 0) say(`${name} has no sessions.`);
    else
      print(
        table([headings("ID", "ACTIVE", "DIRECTORY", "COMMAND"), ...rows], process.stdout.columns ?? 160).join("\n"),
      );
    return 0;
  });

/** An id, else a whole command, else a part of one. */
function matching(all: readonly RunnerSession[], wanted: string): RunnerSession[] {
  const ways = [
    all.filter(({ id }) => id === wanted),
    all.filter(({ command }) => command === wanted),
    all.filter(({ command }) => wanted !== "" && command.includes(wanted)),
  ];
  return ways.find((found) => found.length > 0) ?? [];
}

export const attach: Handler<{ runner?: string }> = ([wanted = ""], options) =>
  withCrew({ quiet: true }, async (crew) => {
    const name = options.runner ?? crew.config.remote.runnerName;
    const runner = await crew.runner(name);
    const found = matching(await sessionsOn(crew, name), wanted);
    const [session] = found;
    if (session !== undefined && found.length === 1) return runInForeground(await runner.attach(session.id));
    const problem = session
      ? `several sessions that match "${wanted}": ${found.map(({ id }) => id).join(", ")}`
      : `no session "${wanted}"`;
    throw new CrewError(`${name} has ${problem}`, {
      kind: "input",
      remedy: `Give an id from \`crew remote sessions ${name}\`. For a ticket, use \`crew attach\`.`,
    });
  });
