import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CrewError } from "../../domain/errors.ts";
import type { ExecResult, Host } from "../../domain/host.ts";
import {
  SERVICE_MARK,
  type ServiceDefinition,
  type ServiceManager,
  type ServicePlace,
  type ServiceStatus,
  WITHOUT_A_SERVICE,
} from "../../domain/service.ts";
import { describeFailure, execOrThrow } from "../../os/exec.ts";
import { shellLine } from "../../os/shell.ts";

/** launchd gives a service twenty seconds to end. */
const UNLOAD_PATIENCE_MS = 25_000;

function string(text: string): string {
  return `<string>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</string>`;
}

function render({ argv, env }: ServiceDefinition, label: string, home: string, errors: string): string {
  const variables = Object.entries(env).map(([name, value]) => `    <key>${name}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${SERVICE_MARK} -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key>
  <array>
${argv.map((word) => `    ${string(word)}`).join("\n")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${variables.join("\n")}
  </dict>
  <key>WorkingDirectory</key>${string(home)}
  <key>StandardErrorPath</key>${string(errors)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>10</integer>
  <!-- Agents, their tmux server, jobs and the proxy must outlive crew, and not be throttled as background work. -->
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>SoftResourceLimits</key><dict><key>NumberOfFiles</key><integer>10240</integer></dict>
</dict>
</plist>
`;
}

export function launchd(host: Host, place?: ServicePlace): ServiceManager {
  const { name, directory } = place ?? { name: "groundcrew", directory: join(host.home, "Library/LaunchAgents") };
  const file = join(directory, `${name}.plist`);
  const errors = join(host.stateDir, "service-errors.log");
  const domain = `gui/${host.uid}`;
  const target = `${domain}/${name}`;
  const print = (what: string): Promise<ExecResult> => host.exec({ argv: ["launchctl", "print", what] });
  const isLoaded = async (): Promise<boolean> => (await print(target)).exitCode === 0;
  const launchctl = (...args: string[]): Promise<string> =>
    execOrThrow(host, { argv: ["launchctl", ...args] }, `launchctl ${args[0]} failed`);

  /** `bootout` may return before the service has gone, and until then it cannot be loaded again. */
  async function unload(): Promise<void> {
    if (!(await isLoaded())) return;
    const result = await host.exec({ argv: ["launchctl", "bootout", target] });
    for (const deadline = performance.now() + UNLOAD_PATIENCE_MS; await isLoaded(); await sleep(100)) {
      if (performance.now() > deadline) throw new CrewError(`launchctl bootout failed: ${describeFailure(result)}`);
    }
  }

  return {
    kind: "launchd",
    file,
    commands: { output: shellLine(["tail", errors]), restart: `launchctl kickstart -k ${target}` },
    render: (definition) => render(definition, name, host.home, errors),

    async require(): Promise<void> {
      if ((await print(domain)).exitCode === 0) return;
      throw new CrewError(`launchd has no desktop session for ${host.user}`, {
        remedy: `Log in at the Mac's screen once. No screen? ${WITHOUT_A_SERVICE}`,
      });
    },

    async start(): Promise<void> {
      mkdirSync(host.stateDir, { recursive: true, mode: 0o700 });
      await unload();
      await launchctl("enable", target);
      await launchctl("bootstrap", domain, file);
    },

    async remove(): Promise<void> {
      await unload();
      rmSync(file, { force: true });
    },

    async status(): Promise<ServiceStatus> {
      const { exitCode: unloaded, stdout } = await print(target);
      if (unloaded !== 0) return { state: existsSync(file) ? "stopped" : "not-installed", notes: [] };
      const pid = Number(/^\tpid = (\d+)/m.exec(stdout)?.[1]) || undefined;
      if (pid !== undefined) return { state: "running", pid, notes: [] };
      const exitCode = Number(/^\tlast exit code = (\d+)/m.exec(stdout)?.[1]) || undefined;
      return { state: exitCode === undefined ? "stopped" : "failing", exitCode, notes: [] };
    },
  };
}
