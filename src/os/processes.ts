import { CrewError } from "../domain/errors.ts";
import type { Command, Host } from "../domain/host.ts";
import { batched } from "./batch.ts";
import { execOrThrow } from "./exec.ts";
import endDescendants from "./sh/end-descendants.sh";
import leaveMark from "./sh/leave-mark.sh";
import listScripts from "./sh/list-scripts.sh";
import runProcesses from "./sh/run-processes.sh";
import { scriptCommand, scriptText } from "./shell.ts";

const enders = new WeakMap<Host, (token: string) => Promise<void>>();

function requireToken(token: string): void {
  if (!/^[!-~]+$/.test(token) || token === "-") throw new CrewError(`${JSON.stringify(token)} is not a run's token`);
}

async function remaining(
  host: Host,
  tokens: string[],
  ending: boolean,
  folder?: string,
): Promise<{ pid: string; token: string }[]> {
  const command = scriptCommand(runProcesses, { platform: host.platform, ending, folder }, ...tokens);
  const stdout = await execOrThrow(host, command, "Could not look for a run's processes");
  return (stdout.match(/.+/g) ?? []).map((line) => {
    const [pid = "", , token = ""] = line.split(" ");
    return { pid, token };
  });
}

async function endAll(host: Host, tokens: string[], folder?: string): Promise<(undefined | Error)[]> {
  const survivors = await remaining(host, tokens, true, folder);
  return tokens.map((token) => {
    const pids = survivors.filter((survivor) => survivor.token === token).map(({ pid }) => pid);
    if (pids.length === 0) return undefined;
    return new CrewError(`Some of the run's processes would not end: ${pids.join(", ")}`, {
      remedy: "They may belong to another user or be stuck on a disk. End them, then try again.",
    });
  });
}

/** Shell text by which `endProcesses` finds the shell that runs it, or its whole group, where the environment is hidden. */
export function markText(host: Host, token: string | undefined, reach: "shell" | "group"): string {
  return host.platform === "darwin" && token !== undefined ? scriptText(leaveMark, { token, reach }) : "";
}

/**
 * Ends every process whose environment has `CREW_RUN=<token>`, and its descendants. Calls made together share scans.
 * `folder` is the run's, and is about to be removed: on macOS, it gives away orphans that nothing else does.
 */
export async function endProcesses(host: Host, token: string, folder?: string): Promise<void> {
  requireToken(token);
  if (host.platform === "darwin" && folder !== undefined) {
    const [error] = await endAll(host, [token], folder);
    if (error) throw error;
    return;
  }
  const end = enders.get(host) ?? batched((tokens: string[]) => endAll(host, tokens), { concurrency: 4 });
  enders.set(host, end);
  await end(token);
}

/** Ends whatever the process `root` still has running under it. A daemon has left the tree, and stays. */
export function endingDescendants(root: number): Command {
  return scriptCommand(endDescendants, { root });
}

/** Those of the tokens that some process still has. */
export async function processesAlive(host: Host, tokens: Iterable<string>): Promise<Set<string>> {
  const wanted = [...tokens];
  if (wanted.length === 0) return new Set();
  wanted.forEach(requireToken);
  return new Set((await remaining(host, wanted, false)).map(({ token }) => token));
}

/** The command line of every shell that runs a script; undefined when that could not be had. */
export async function runningScripts(host: Host): Promise<string[] | undefined> {
  const { exitCode, stdout } = await host.exec(scriptCommand(listScripts, {}));
  return exitCode === 0 ? stdout.split("\n") : undefined;
}
