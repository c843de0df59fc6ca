import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { CrewError } from "../../domain/errors.ts";
import type { Host } from "../../domain/host.ts";
import {
  SERVICE_MARK,
  type ServiceDefinition,
  type ServiceManager,
  type ServicePlace,
  type ServiceStatus,
  WITHOUT_A_SERVICE,
} from "../../domain/service.ts";
import { describeFailure, execOrThrow } from "../../os/exec.ts";
import { configDir } from "../../os/paths.ts";
import { shellLine } from "../../os/shell.ts";

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%").replaceAll("\n", "\\n")}"`;
}

function commandLine(argv: readonly string[]): string {
  // systemd refuses quotes in a program's path, and reads `$` there by other rules than in an argument.
  const words = /["'\\$]/.test(argv[0] ?? "") ? ["/usr/bin/env", ...argv] : argv;
  return words.map((word) => quoted(word).replaceAll("$", () => "$$")).join(" ");
}

function render({ argv, env }: ServiceDefinition): string {
  const variables = Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}\n`);
  return `# ${SERVICE_MARK}
# Your own changes last if you make them with \`systemctl --user edit groundcrew\`.
[Unit]
Description=groundcrew: turns tickets into pull requests
StartLimitIntervalSec=0

[Service]
ExecStart=${commandLine(argv)}
${variables.join("")}Restart=on-failure
RestartSec=10
SyslogIdentifier=groundcrew
# Jobs and the proxy share this unit's control group, and must outlive crew.
KillMode=process
OOMPolicy=continue
TasksMax=infinity

[Install]
WantedBy=default.target
`;
}

function stateOf({ LoadState, ActiveState, SubState }: Record<string, string>): ServiceStatus["state"] {
  if (LoadState === "not-found") return "not-installed";
  if (ActiveState === "active") return "running";
  return ActiveState === "failed" || SubState?.startsWith("auto-restart") ? "failing" : "stopped";
}

export function systemd(host: Host, place?: ServicePlace): ServiceManager {
  const { name, directory } = place ?? {
    name: "groundcrew",
    directory: join(dirname(configDir(host.env)), "systemd/user"),
  };
  const unit = `${name}.service`;
  const file = join(directory, unit);
  const systemctl = (...args: string[]): Promise<string> =>
    execOrThrow(host, { argv: ["systemctl", "--user", ...args] }, `systemctl --user ${args[0]} failed`);

  async function lingerNotes(): Promise<string[]> {
    const { stdout } = await host.exec({ argv: ["loginctl", "show-user", String(host.uid), "--property=Linger"] });
    if (stdout.trim() === "Linger=yes") return [];
    const remedy = shellLine(["loginctl", "enable-linger", host.user]);
    return [`systemd ends crew and its agents when you log out. To keep them, and to start at boot: ${remedy}`];
  }

  return {
    kind: "systemd",
    file,
    commands: { output: `journalctl --user -u ${name}`, restart: `systemctl --user restart ${name}` },
    render,

    async require(): Promise<void> {
      const result = await host.exec({ argv: ["systemctl", "--user", "show", "--property=Version"] });
      if (result.exitCode === 0) return;
      const why = result.exitCode === 127 ? "systemctl is not installed" : describeFailure(result);
      throw new CrewError(`systemd does not run services for ${host.user} here (${why})`, {
        remedy: `On WSL, set systemd=true under [boot] in /etc/wsl.conf; after su or sudo, log in as ${host.user}. No systemd, as in a container? ${WITHOUT_A_SERVICE}`,
      });
    },

    async start(): Promise<void> {
      // By path, since systemd may not share the shell's XDG_CONFIG_HOME.
      await systemctl("enable", file);
      await systemctl("daemon-reload");
      await systemctl("restart", unit);
    },

    async remove(): Promise<void> {
      // Stopped while the file is still there: without its KillMode, systemd would end the agents too.
      if ((await this.status()).state !== "not-installed") {
        await systemctl("stop", unit);
        await systemctl("disable", unit);
      }
      rmSync(file, { force: true });
      await systemctl("daemon-reload");
    },

    async status(): Promise<ServiceStatus> {
      const shown = await systemctl("show", unit, "--property=LoadState,ActiveState,SubState,MainPID,ExecMainStatus");
      const properties = Object.fromEntries(shown.split("\n").map((line) => line.split("=")));
      const state = stateOf(properties);
      return {
        state,
        pid: Number(properties.MainPID) || undefined,
        exitCode: Number(properties.ExecMainStatus) || undefined,
        notes: state === "not-installed" ? [] : await lingerNotes(),
      };
    },
  };
}
