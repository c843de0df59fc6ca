import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import type { Command, Host } from "../../../domain/host.ts";
import type { NetworkRule, Runner, RunnerConfig, RunnerSession } from "../../../domain/runner.ts";
import { describeFailure, execOrThrow } from "../../../os/exec.ts";
import { scriptCommand, shellCommand } from "../../../os/shell.ts";
import { reachThrough } from "../common/remote-host.ts";
import { processLink, type Transport } from "../common/transport.ts";
import holdAwake from "./sh/keep-awake.sh";

const SLOW_TIMEOUT_MS = 10 * 60_000;
/** Not the rest of /.sprite: its checkpoints hold the logins, and its socket manages the machine. */
const TOOLCHAINS = ["/.sprite/bin", "/.sprite/languages"];
const INSTALL = 'sudo -n apt-get update -qq && sudo -n env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1"';

const SESSIONS = z.object({
  sessions: z
    .array(
      z.object({
        id: z.union([z.string(), z.number()]),
        command: z.string().default(""),
        workdir: z.string().default(""),
        tty: z.boolean().default(true),
        is_active: z.boolean().default(false),
      }),
    )
    .nullish(),
});

function keepAwake(name: string, unless = ""): Command {
  return scriptCommand(holdAwake, { hold: `crew-${name.toLowerCase().replace(/[^a-z0-9]/g, "-")}`, unless });
}

export function spriteRunner({ name }: RunnerConfig, local: Host): Runner {
  const remedy = `Check that the sprite CLI is installed and logged in (\`sprite login\`), and run \`crew remote setup ${name}\` if the Sprite is new.`;
  const transport: Transport = {
    name,
    remedy,
    // An open session may keep the Sprite from pausing.
    idleMs: 15_000,
    // `sprite exec` is reported to drop output when more than about 512 KB comes at once.
    maxReadBytes: 192 * 1024,
    open: async (script) => processLink(transport.argv(script, { terminal: false }), local.env),
    argv: (script, { terminal }) => [
      ...["sprite", "exec", "-s", name, "--no-port-forward", ...(terminal ? ["--tty"] : []), "--"],
      ...shellCommand(script).argv,
    ],
  };
  const reach = reachThrough(transport);

  async function api(path: string, ...curlOptions: string[]): Promise<string> {
    const argv = ["sprite", "api", "-s", name, path, "--", "-sS", "--fail", ...curlOptions];
    const result = await local.exec({ argv }, { timeoutMs: 30_000 });
    if (result.exitCode === 0) return result.stdout;
    throw new CrewError(`Could not reach the Sprite ${name}: ${describeFailure(result)}`, {
      kind: "unavailable",
      remedy,
    });
  }

  async function sessions(): Promise<RunnerSession[]> {
    const body = await api("/exec");
    try {
      return (SESSIONS.parse(JSON.parse(body)).sessions ?? [])
        .filter(({ tty }) => tty)
        .map((each) => ({ id: `${each.id}`, command: each.command, directory: each.workdir, active: each.is_active }));
    } catch (cause) {
      throw new CrewError(`Could not read the sessions of the Sprite ${name}`, {
        remedy: "Update the sprite CLI and crew.",
        cause,
      });
    }
  }

  async function create(): Promise<string | undefined> {
    try {
      return void (await api("/exec"));
    } catch {
      // If it is not just missing, creating it fails too, and says why.
      const argv = ["sprite", "create", "--skip-console", name];
      await execOrThrow(local, { argv }, `Could not create the Sprite ${name}`, {
        remedy: "Check that the sprite CLI is installed and logged in (`sprite login`).",
      });
      reach.close();
      return "Created.";
    }
  }

  async function applyNetworkPolicy(rules: readonly NetworkRule[]): Promise<void> {
    // To a Sprite, no rules at all mean that everything is allowed.
    const rest = rules.some(({ domain }) => domain === "*") ? [] : [{ domain: "*", action: "deny" }];
    const body = JSON.stringify({ rules: [...rules, ...rest] });
    await api("/policy/network", "-X", "POST", "-H", "Content-Type: application/json", "-d", body);
  }

  async function install(program: string): Promise<void> {
    await execOrThrow(
      await reach.connect(),
      shellCommand(INSTALL, program),
      `Could not install ${program} on ${name}`,
      {
        remedy: "If the network policy refused a host, `crew allow` it and run this again.",
        timeoutMs: SLOW_TIMEOUT_MS,
      },
    );
  }

  async function checkpoint(comment: string): Promise<string> {
    const argv = ["sprite", "checkpoint", "create", "-s", name, "--comment", comment];
    const options = { remedy, timeoutMs: SLOW_TIMEOUT_MS };
    const said = await execOrThrow(local, { argv }, `Could not checkpoint ${name}`, options);
    return /\bv\d+\b/.exec(said)?.[0] ?? said.trim();
  }

  return {
    ...reach,
    description: "a Sprite",
    capabilities: { applyNetworkPolicy, keepAwake, install, checkpoint, toolchains: TOOLCHAINS },
    provision: [{ what: "create the Sprite, unless it exists", perform: create }],
    sessions,
    attach: async (id) => ({ argv: ["sprite", "sessions", "attach", "-s", name, id] }),
    forwardPorts: (ports) => ({
      argv: ["sprite", "proxy", "-s", name, ...ports.map((port) => `${port.local}:${port.remote}`)],
    }),
  };
}
