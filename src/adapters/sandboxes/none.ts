import type { SandboxConfig } from "../../domain/config.ts";
import type { Host } from "../../domain/host.ts";
import type { Sandbox } from "../../domain/sandbox.ts";
import { baseEnvironment } from "./common/environment.ts";

/** With no proxy of crew's and the real HOME, the machine's own proxy and directories apply. */
const MACHINE_SETTINGS = /^((https?|all|no)_proxy|xdg_\w+_home|tmpdir|cargo_home|gopath|npm_config_userconfig)$/i;

export function openNone(host: Host, config: SandboxConfig): Sandbox {
  const names = Object.keys(host.env).filter((name) => MACHINE_SETTINGS.test(name));
  const base = baseEnvironment(host, [...names, ...config.env]);
  return {
    kind: "none",
    canMount: false,
    usesProxy: false,
    wrap: (command) => ({ command: { ...command, env: { ...base, ...command.env }, cleanEnv: true }, files: [] }),
    check: async () => ({
      name: "sandbox",
      result: "warn",
      detail: "none: agents can read, change and reach whatever you can",
      remedy: "Remove sandbox.kind from the config, unless this machine is itself a sandbox.",
    }),
  };
}
