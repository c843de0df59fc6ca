import { CrewError } from "../domain/errors.ts";
import type { Command, ExecOptions, ExecResult, Host } from "../domain/host.ts";
import { lastLines } from "./text.ts";

export function describeFailure(result: ExecResult): string {
  if (result.timedOut) return "it timed out";
  return lastLines(result.stderr.trim() || result.stdout.trim(), 10) || `exit code ${result.exitCode}`;
}

/** The command's stdout. `failure` opens the error's message, as in "Could not fetch shop". */
export async function execOrThrow(
  host: Host,
  command: Command,
  failure: string,
  options: ExecOptions & { remedy?: string } = {},
): Promise<string> {
  const result = await host.exec(command, options);
  if (result.exitCode === 0) return result.stdout;
  throw new CrewError(`${failure}: ${describeFailure(result)}`, {
    kind: result.timedOut ? "unavailable" : "failed",
    remedy: options.remedy,
  });
}
