import { CrewError } from "../../../domain/errors.ts";
import type { Command } from "../../../domain/host.ts";
import type { Crew } from "../../../engine/crew.ts";
import { requireRun } from "../../../engine/steer.ts";
import { runInForeground } from "../../terminal/foreground.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

export async function attachCommand(crew: Crew, identifier: string): Promise<Command> {
  const run = requireRun(crew, identifier);
  const { terminal } = await crew.site(run.host);
  if ((await terminal.list()).terminals.has(run.name)) return terminal.attach(run.name);
  const command = ["paused", "failed"].includes(run.state) ? `crew resume ${identifier}` : `crew status ${identifier}`;
  throw new CrewError(`${run.ticket.identifier} is ${run.state} and has no terminal`, {
    remedy: `Try \`${command}\`.`,
  });
}

export const attach: Handler = ([identifier = ""]) =>
  withCrew({ quiet: true }, async (crew) => runInForeground(await attachCommand(crew, identifier)));
