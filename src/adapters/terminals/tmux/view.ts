import type { Command, Host } from "../../../domain/host.ts";
import { shellCommand } from "../../../os/shell.ts";
import { crewMarks } from "../common/marks.ts";
import { MARKED_COMMAND } from "./panes.ts";

/** The exit code of a view whose run has no window. */
export const NO_WINDOW = 44;

// A session has one current window for all its clients, so each run is shown through a session that holds only its
// window, and that ends with it. `-d` ends the client of a link that was cut, which may never notice by itself.
const SHOW = `
window=$(tmux -u list-panes -a -F '#{window_id} #{pane_start_command}' 2>/dev/null | grep -F " $2" | head -n 1)
window=\${window%% *}
[ -n "$window" ] || exit ${NO_WINDOW}
if ! tmux list-windows -t "=$1" -F '#{window_id}' 2>/dev/null | grep -qx "$window"; then
  tmux kill-session -t "=$1" 2>/dev/null
  tmux new-session -d -s "$1" -n placeholder sleep 60 \\; link-window -k -s "$window" -t "=$1:^" \\; \\
    set-option -t "=$1:" destroy-unattached off \\; set-option -t "=$1:" detach-on-destroy on \\; \\
    set-option -t "=$1:" status off \\; set-option -t "=$1:" prefix None \\; set-option -t "=$1:" mouse on || exit
fi
infocmp "$TERM" >/dev/null 2>&1 || export TERM=xterm-256color
exec tmux -u attach-session -d -t "=$1"`;

function sessionOf(run: string): string {
  return `crew-${run.replace(/[^\w-]/g, "_")}`;
}

/** On the host, in a terminal: shows the run's window, and no other. */
export function showView(host: Host, run: string): Command {
  return shellCommand(SHOW, sessionOf(run), `${MARKED_COMMAND}${crewMarks(host.stateDir).of(run)}@`);
}

/** The session that this command line shows, if it is a view's. */
export function viewedSession(commandLine: string): string | undefined {
  return commandLine.includes(MARKED_COMMAND) ? / sh (crew-[\w-]+) /.exec(commandLine)?.[1] : undefined;
}

/** On the host: ends the view's clients. The run's window stays. */
export function endView(run: string): Command {
  return { argv: ["tmux", "kill-session", "-t", `=${sessionOf(run)}`] };
}
