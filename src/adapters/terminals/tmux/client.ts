import { badInput, CrewError } from "../../../domain/errors.ts";
import type { Environment, ExecResult, Host } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { octalEscaped } from "../common/text.ts";

export const INSTALL_TMUX = "Install tmux 3.2 or later with your package manager (apt, dnf or brew).";

const TIMEOUT_MS = 30_000;
const NO_SERVER = /^(no server running on |error connecting to .*\(No such file or directory\))/;
// A server keeps the environment of the client that started it, and hands it to every shell the user opens later.
const DESKTOP_VARIABLES =
  /^(HOME|PATH|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TERM|TERMINFO(_DIRS)?|COLORTERM|TMPDIR|TMUX|TMUX_TMPDIR|XDG_\w+|EDITOR|VISUAL|(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|LD_LIBRARY_PATH|LOCALE_ARCHIVE|WSL_\w+)$/;

export function tmuxEnvironment(host: Host): Environment {
  return Object.fromEntries(Object.entries(host.env).filter(([name]) => DESKTOP_VARIABLES.test(name)));
}

/** Without `-u`, a locale that is not UTF-8 turns tabs and pane titles into underscores. */
export function tmux(
  host: Host,
  args: readonly string[],
  input?: string,
  launcher: readonly string[] = [],
): Promise<ExecResult> {
  return host.exec(
    { argv: [...launcher, "tmux", "-u", ...args], cwd: "/", env: tmuxEnvironment(host), cleanEnv: true },
    { input, timeoutMs: TIMEOUT_MS },
  );
}

/** Commands read from stdin have no 16 KB limit, and a line that fails does not stop the next. */
export const READ_COMMANDS = ["source-file", "-"];

/** With Delegate, one process that runs out of memory does not end the whole scope. */
const IN_OWN_SCOPE = [
  ...["systemd-run", "--user", "--scope", "--quiet", "--collect", "--description=tmux server started by groundcrew"],
  ...["--property=Delegate=yes", "--property=TasksMax=infinity", "--"],
];

/**
 * Performs the commands, on a new server if there is none. tmux 3.7 makes each pane part of the systemd unit that its
 * server is in, so a server that crew's service started would lose them all when that service stops.
 */
export async function tmuxWithServer(host: Host, commands: string): Promise<ExecResult> {
  const starting = ["start-server", ";", ...READ_COMMANDS];
  // systemd sets this for whatever it starts.
  if (host.env.INVOCATION_ID === undefined) return tmux(host, starting, commands);
  const present = await tmux(host, READ_COMMANDS, commands);
  if (!isServerGone(present)) return present;
  const scoped = await tmux(host, starting, commands, IN_OWN_SCOPE);
  // A server prints something. With no user manager to make the scope, tmux cannot tie its panes to a unit either.
  return scoped.stdout === "" ? tmux(host, starting, commands) : scoped;
}

export function isServerGone(result: ExecResult): boolean {
  return !result.timedOut && NO_SERVER.test(result.stderr);
}

/** Whether the only trouble is that the target, or its whole server, has just been closed. */
export function isTargetGone(result: ExecResult): boolean {
  const complaints = result.stderr.trim().split("\n");
  const gone = /(can't find|no such) (pane|window)|no current target/;
  return isServerGone(result) || (!result.timedOut && complaints.every((line) => gone.test(line)));
}

export function tmuxFailure(action: string, result: ExecResult): CrewError {
  if (result.exitCode === 127) return tmuxMissing();
  return new CrewError(`tmux could not ${action}: ${describeFailure(result)}`, { kind: "unavailable" });
}

export function tmuxMissing(): CrewError {
  return badInput("tmux is not installed", INSTALL_TMUX);
}

/** Makes any text one word of a tmux command. */
export function word(text: string): string {
  return `"${octalEscaped(text)}"`;
}

/** The same, for the arguments in which tmux would expand `#{...}` and run `#(...)`. */
export function unexpanded(text: string): string {
  return word(text.replaceAll("#", "##"));
}
