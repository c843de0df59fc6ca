import type { Command, Host } from "../../../domain/host.ts";
import { scriptCommand } from "../../../os/shell.ts";
import { crewMarks } from "../common/marks.ts";
import { MARKED_COMMAND } from "./panes.ts";
import view from "./sh/view.sh";

/** The exit code of a view whose run has no window. */
export const NO_WINDOW = 44;

export function sessionOf(run: string): string {
  return `crew-${run.replace(/[^\w-]/g, "_")}`;
}

/** On the host, in a terminal: shows the run's window, and no other. */
export function showView(host: Host, run: string): Command {
  const mark = `${MARKED_COMMAND}${crewMarks(host.stateDir).of(run)}@`;
  return scriptCommand(view, { session: sessionOf(run), mark, no_window: NO_WINDOW });
}

/** The session that this command line shows, if it is a view's. Earlier versions gave it as an argument. */
export function viewedSession(commandLine: string): string | undefined {
  return commandLine.includes(MARKED_COMMAND) ? /(?:session=| sh )(crew-[\w-]+) /.exec(commandLine)?.[1] : undefined;
}

/** On the host: ends the view's clients. The run's window stays. */
export function endView(run: string): Command {
  return { argv: ["tmux", "kill-session", "-t", `=${sessionOf(run)}`] };
}
