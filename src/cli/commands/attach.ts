import { requireRun } from "../../engine/steer.ts";
import { CrewError } from "../../model/errors.ts";
import type { Handler } from "../command.ts";
import { runInForeground } from "../foreground.ts";
import { withCrew } from "../session.ts";

export const attach: Handler = ([identifier = ""]) =>
  withCrew({ quiet: true }, async (crew) => {
    const run = requireRun(crew, identifier);
    const { terminal } = await crew.site(run.host);
    if ((await terminal.list()).terminals.has(run.name)) return runInForeground(await terminal.attach(run.name));
    const command = ["paused", "failed"].includes(run.state)
      ? `crew resume ${identifier}`
      : `crew status ${identifier}`;
    throw new CrewError(`${run.ticket.identifier} is ${run.state} and has no terminal`, {
      remedy: `Try \`${command}\`.`,
    });
  });
