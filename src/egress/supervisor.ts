import type { Command } from "../domain/host.ts";
import { scriptCommand, scriptText } from "../os/shell.ts";
import { FILES } from "./layout.ts";
import ensure from "./sh/ensure-supervisor.sh";
import supervisor from "./sh/supervisor.sh";

/** In the supervisor's command line, so that a process id used again is not mistaken for it. */
export const SUPERVISOR_NAME = "groundcrew-egress";

export const SUPERVISOR_SCRIPT = scriptText(supervisor, FILES);

export function ensuringSupervisor(directory: string, alsoNeeded: readonly string[]): Command {
  const inputs = { supervisor: SUPERVISOR_SCRIPT, name: SUPERVISOR_NAME, pid_file: FILES.supervisor };
  return scriptCommand(ensure, inputs, directory, ...alsoNeeded);
}
