import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Check, trying } from "../domain/check.ts";
import { type Command, type FileWrite, type Host, LOCAL_HOST } from "../domain/host.ts";
import type { DeniedHost, Egress, GrantRequest, NetworkGrant } from "../domain/sandbox.ts";
import { batched } from "../os/batch.ts";
import { execOrThrow } from "../os/exec.ts";
import { packageRoot } from "../os/paths.ts";
import { shellCommand } from "../os/shell.ts";
import { decodeText } from "../os/text.ts";
import {
  deniedFile,
  FILES,
  type GrantFile,
  grantDirectories,
  grantFile,
  grantId,
  type ProxySettings,
  proxyDirectory,
  proxyPortOf,
  runDirectory,
} from "./layout.ts";
import { parseRules } from "./rules.ts";
import { readSettings } from "./settings.ts";
import { ensuringSupervisor } from "./supervisor.ts";

export interface EgressOptions {
  allowHosts: readonly string[];
  hostPorts?: readonly number[];
  /** This machine's, for clearance's variables and the npm settings. */
  env: NodeJS.ProcessEnv;
}

export function checkLists({ lists }: ProxySettings): Check {
  const parsed = lists.map(({ text, name }) => parseRules(text, name));
  const problems = parsed.flatMap((list) => list.problems);
  const count = new Set(parsed.flatMap((list) => list.rules)).size;
  if (problems.length === 0) return { name: "allow-list", result: "pass", detail: `${count} rules` };
  return {
    name: "allow-list",
    result: "warn",
    detail: [...problems.slice(0, 20), ...(problems.length > 20 ? [`and ${problems.length - 20} more`] : [])].join(
      "\n",
    ),
    remedy: "These rules are ignored. Write one host a line, as example.com or *.example.com, with no port or URL.",
  };
}

export function openEgress(host: Host, options: EgressOptions): Egress {
  const directory = proxyDirectory(host.stateDir);
  const settings = (): ProxySettings => readSettings(options.env, host.env, options.allowHosts);
  const isHere = host.name === LOCAL_HOST;
  const bundle = join(packageRoot(), "dist/proxy.mjs");
  const program = isHere ? bundle : `${directory}/${FILES.program}`;
  const programFiles = (): FileWrite[] => (isHere ? [] : [{ path: program, content: readFileSync(bundle) }]);
  // The proxy outlives this command, so it gets none of its secrets.
  const proxyCommand = (command: Command): Command => ({
    ...command,
    cleanEnv: true,
    env: {
      PATH: host.env.PATH ?? "/usr/bin:/bin",
      HOME: host.home,
      CREW_PROXY_NODE: isHere ? process.execPath : "",
      CREW_PROXY_PROGRAM: program,
    },
  });

  /** A proxy on this machine follows the list files; one elsewhere gets their text, and has its own npm. */
  function settingsFile(): FileWrite {
    const { lists, ...rest } = settings();
    const given: ProxySettings = {
      ...rest,
      hostPorts: options.hostPorts,
      asksNpm: rest.asksNpm || !isHere,
      lists: lists.map(({ name, path, text }) => (isHere && path ? { name, path, text: "" } : { name, text })),
    };
    return { path: `${directory}/${FILES.settings}`, content: JSON.stringify(given) };
  }

  const sharesNetwork = host.platform === "darwin";
  let hasStarted = false;

  const grantFor = (request: GrantRequest): NetworkGrant => ({
    directory: `${directory}/${runDirectory(grantId(request.run))}`,
    proxyPort: proxyPortOf(request),
    ports: request.ports,
  });

  const grant = batched(async (requests: GrantRequest[]) => {
    const written = host.write([
      ...programFiles(),
      settingsFile(),
      ...requests.map((request) => ({
        path: `${directory}/${grantFile(grantId(request.run))}`,
        content: JSON.stringify({ ...request, sharesNetwork } satisfies GrantFile),
      })),
    ]);
    const grants = requests.map(grantFor);
    const start = proxyCommand(ensuringSupervisor(directory, grants.flatMap(grantDirectories)));
    await Promise.all([written, execOrThrow(host, start, "Could not start the proxy")]);
    hasStarted = true;
    return grants;
  });

  const revoke = batched(async (runs: string[]) => {
    const paths = runs.map(grantId).flatMap((id) => [grantFile(id), runDirectory(id)]);
    // An agent may have taken the permissions off what it left there.
    const script = 'cd "$1" 2>/dev/null || exit 0; shift; rm -rf "$@" || { chmod -R u+rwx "$@"; rm -rf "$@"; }';
    await execOrThrow(host, shellCommand(script, directory, ...paths), "Could not close a run's network");
    return runs.map(() => undefined);
  });

  async function denied(run: string): Promise<DeniedHost[]> {
    const file = await host.read(`${directory}/${deniedFile(grantId(run))}`);
    return file?.size ? JSON.parse(decodeText(file.content)) : [];
  }

  async function checkProgram(): Promise<Check> {
    const script =
      '[ -x "$CREW_PROXY_NODE" ] || CREW_PROXY_NODE=node; "$CREW_PROXY_NODE" "$CREW_PROXY_PROGRAM" --check';
    await host.write(programFiles());
    await execOrThrow(host, proxyCommand(shellCommand(script)), "The proxy does not run", {
      remedy: "Install Node.js 20.19 or later on the host, or install crew again.",
    });
    return { name: "proxy", result: "pass", detail: `logs to ${directory}/${FILES.log}` };
  }

  return {
    grant,
    // A sandbox with a network of its own keeps trying the proxy's socket until it is there.
    foresee: (request) => (hasStarted && !isHere && !sharesNetwork ? grantFor(request) : undefined),
    revoke,
    refresh: () => host.write([settingsFile()]),
    denied,
    check: async () => [
      ...(await trying("allow-list", async () => checkLists(settings()))),
      ...(await trying("proxy", checkProgram)),
    ],
  };
}
