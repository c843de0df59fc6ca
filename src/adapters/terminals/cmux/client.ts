import { badInput, CrewError } from "../../../domain/errors.ts";
import type { ExecResult, Host } from "../../../domain/host.ts";
import { describeFailure } from "../../../os/exec.ts";
import { shellCommand } from "../../../os/shell.ts";

export const REACH_CMUX =
  'Start cmux and run crew inside it, or allow automation in its Settings > Automation, or set workspaceKind to "tmux".';

const TIMEOUT_MS = 15_000;
const SOCKET_IDENTITY = 'for s; do [ -e "$s" ] && { stat -L -c %i-%.9Y "$s" || stat -L -f %i-%Fm "$s"; }; done';

export function cmux(host: Host, args: readonly string[], input?: string): Promise<ExecResult> {
  return host.exec({ argv: ["cmux", ...args], env: { CMUX_QUIET: "1" } }, { input, timeoutMs: TIMEOUT_MS });
}

export function isAppGone(result: ExecResult): boolean {
  return /Socket not found|Failed to connect/.test(result.stderr);
}

export function isTargetGone(result: ExecResult): boolean {
  return result.stderr.includes("not_found") || isAppGone(result);
}

/** How an older build answers a verb or flag that it lacks. */
export function isUnknownVerb(result: ExecResult): boolean {
  return result.exitCode !== 0 && /unknown (command|subcommand|flag)/i.test(result.stderr);
}

export function cmuxFailure(action: string, result: ExecResult): CrewError {
  const remedy = isAppGone(result) || /denied|Authentication|password/.test(result.stderr) ? REACH_CMUX : undefined;
  return new CrewError(`cmux could not ${action}: ${describeFailure(result)}`, { kind: "unavailable", remedy });
}

export async function cmuxOrThrow(host: Host, action: string, args: string[], input?: string): Promise<string> {
  const result = await cmux(host, args, input);
  if (result.exitCode !== 0) throw cmuxFailure(action, result);
  return result.stdout;
}

/** cmux has no name for one life of the app, but makes its socket anew each time it starts. */
export async function appGeneration(host: Host): Promise<string> {
  const named = host.env.CMUX_SOCKET_PATH || host.env.CMUX_SOCKET;
  const sockets = named ? [named] : [`${host.home}/.local/state/cmux/cmux.sock`, "/tmp/cmux.sock"];
  const { stdout } = await host.exec(shellCommand(SOCKET_IDENTITY, ...sockets), { timeoutMs: TIMEOUT_MS });
  const identity = stdout.match(/\d+/g)?.join("-");
  if (identity !== undefined) return `cmux:${identity}`;
  throw new CrewError(`cmux's socket is not at ${sockets.join(" or ")}`, {
    kind: "unavailable",
    remedy: "Set CMUX_SOCKET_PATH to it.",
  });
}

/** Rejects, with the reason and the remedy, unless the app answers. */
export async function requireApp(host: Host): Promise<void> {
  const result = await cmux(host, ["ping"]);
  if (!result.stdout.includes("PONG")) {
    throw badInput(`cmux does not answer: ${describeFailure(result)}`, REACH_CMUX);
  }
  await appGeneration(host).catch(({ message, remedy }: CrewError) => {
    throw badInput(message, remedy);
  });
}
