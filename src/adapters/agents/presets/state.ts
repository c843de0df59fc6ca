import { basename, dirname, join, relative } from "node:path/posix";
import type { AgentRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { quote } from "../../../os/shell.ts";
import type { CommandLine } from "../common/command-line.ts";
import { combine, type Setup } from "../common/launch-script.ts";
import { digest } from "../common/shared-login.ts";
import { type Installation, ownState, type Preset } from "./preset.ts";

function placed(host: Host, { state }: Preset, movedTo: string | undefined, file: string): string {
  return state && movedTo ? join(movedTo, relative(`/${state.replaces}`, `/${file}`)) : join(host.home, file);
}

export function installationOf(host: Host, line: CommandLine, preset: Preset): Installation {
  return {
    host,
    line,
    userPath: (file) => placed(host, preset, preset.state && line.env[preset.state.variable], file),
  };
}

/** Whether the agent's files are the run's own: moved there by a variable, or in the HOME that the sandbox shows. */
export function hasOwnState(host: Host, { state }: Preset, request: AgentRequest): boolean {
  return state !== undefined || (request.confined && host.platform === "linux");
}

/** Where the agent looks for a file that is usually at this path under HOME. */
export function agentPath(host: Host, preset: Preset, request: AgentRequest, file: string): string {
  return placed(host, preset, ownState(request), file);
}

export async function copySettings(
  { host, userPath }: Installation,
  preset: Preset,
  request: AgentRequest,
): Promise<Partial<Setup>> {
  if (!hasOwnState(host, preset, request)) return {};
  const copies = await Promise.all(
    preset.settings.map(async (file): Promise<Partial<Setup>> => {
      const found = await host.read(userPath(file));
      if (found === undefined) return {};
      const path = `${host.secretDir}/logins/${digest(userPath(file))}/${basename(file)}`;
      const target = agentPath(host, preset, request, file);
      return {
        files: [{ path, content: found.content }],
        readable: [dirname(path)],
        steps: [
          `mkdir -p ${quote(dirname(target))}; cmp -s ${quote(path)} ${quote(target)} || cp ${quote(path)} ${quote(target)}`,
        ],
      };
    }),
  );
  return combine(...copies, {
    env: preset.state && { [preset.state.variable]: ownState(request) },
    // Only in state of the run's own is the last conversation sure to be this one.
    files: [{ path: `${request.inputDir}/own-state`, content: preset.hooks ? "hooks" : "" }],
  });
}
