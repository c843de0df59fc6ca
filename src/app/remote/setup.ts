import { homedir } from "node:os";
import { join, posix } from "node:path";
import { badInput, CrewError } from "../../domain/errors.ts";
import type { Command } from "../../domain/host.ts";
import { runnerSettings, type SetupStep } from "../../domain/runner.ts";
import type { Crew } from "../../engine/crew.ts";
import { freePortBlock } from "../../jobs/ports.ts";
import { execOrThrow } from "../../os/exec.ts";
import { readIfPresent } from "../../os/files.ts";
import { scriptCommand, shellCommand, shellLine } from "../../os/shell.ts";
import { type McpServer, parseMcpServer } from "./mcp-servers.ts";
import addMcp from "./sh/add-mcp.sh";
import useGh from "./sh/use-gh.sh";

const SETUP_GRANT = "+setup";
const CODEX_STATUS = ["codex", "login", "status"];
const PREPARE = 'mkdir -p "$1" "$2" && (umask 077; mkdir -p "$3")';

export interface SetupChoices {
  claude?: boolean;
  codex?: boolean;
  copyLocalCodexAuth?: boolean;
  github?: boolean;
  gitName?: string;
  gitEmail?: string;
  mcp?: string[];
  skipMcpAuth?: boolean;
  checkpoint?: boolean;
}

function localCodexLogin(): string {
  const path = join(process.env.CODEX_HOME || join(homedir(), ".codex"), "auth.json");
  const login = readIfPresent(path);
  if (login?.trim()) return login;
  throw badInput(
    `There is no Codex login at ${path}`,
    "Run `codex login` here, or use --codex to sign in on the runner. A login in the keyring cannot be copied.",
  );
}

/** Bad input is refused here, before any step is performed. `converse` gives a command the person's terminal. */
export async function planSetup(
  crew: Crew,
  name: string,
  choices: SetupChoices,
  converse: (command: Command) => Promise<number>,
): Promise<{ steps: SetupStep[]; checkpoint: (() => Promise<string>) | undefined }> {
  const runner = await crew.runner(name);
  const { applyNetworkPolicy, install, checkpoint } = runner.capabilities;
  if (choices.checkpoint && checkpoint === undefined) {
    throw badInput(`${name} is ${runner.description}, and only a Sprite has checkpoints`, "Leave out --checkpoint.");
  }
  const { repoRoot, worktreeRoot, isSandbox } = runnerSettings(crew.config.remote, name);
  const servers = (choices.mcp ?? []).map(parseMcpServer);
  const codexLogin = choices.copyLocalCodexAuth ? localCodexLogin() : undefined;

  async function run(failure: string, command: Command): Promise<undefined> {
    await execOrThrow(await runner.connect(), command, `${failure} on ${name}`);
  }

  const succeeds = async (command: Command): Promise<boolean> =>
    (await (await runner.connect()).exec(command)).exitCode === 0;
  const has = (program: string): Promise<boolean> => succeeds(shellCommand('command -v "$1"', program));

  async function requireProgram(program: string): Promise<void> {
    if (await has(program)) return;
    throw new CrewError(`${program} is not installed on ${name}`, { remedy: "Install it there, then run this again." });
  }

  async function signIn(login: [string, ...string[]], status?: string[]): Promise<string | undefined> {
    await requireProgram(login[0]);
    if (status && (await succeeds({ argv: status }))) return "It is already signed in.";
    const code = await converse((await runner.connect()).interactive({ argv: login }));
    if (status ? await succeeds({ argv: status }) : code === 0) return undefined;
    const remedy = "Run this again to try once more.";
    throw new CrewError(`\`${shellLine(login)}\` did not sign in on ${name}`, { remedy });
  }

  async function prepare(): Promise<undefined> {
    const host = await runner.connect();
    const roots = [repoRoot, worktreeRoot].map((root) => posix.resolve(host.home, root));
    await run("Could not make the directories", shellCommand(PREPARE, ...roots, host.stateDir));
    if (install && !isSandbox && !(await has("bwrap"))) await install("bubblewrap");
    if (install && !isSandbox && !(await has("socat"))) await install("socat");
    if (choices.github && install && !(await has("gh"))) await install("gh");
  }

  async function applyPolicy(): Promise<undefined> {
    const hosts = servers.map(({ url }) => new URL(url).hostname);
    const ports = await freePortBlock(crew.config.orchestrator.ports, [], SETUP_GRANT);
    await (await crew.site(name)).egress.grant({ run: SETUP_GRANT, ticket: "setup", hosts, ports });
  }

  async function copyCodexLogin(content: string): Promise<string> {
    await requireProgram("codex");
    const host = await runner.connect();
    await host.write([{ path: `${host.env.CODEX_HOME || `${host.home}/.codex`}/auth.json`, content }]);
    // Its output may quote the login, so none is shown.
    if (!(await succeeds({ argv: CODEX_STATUS }))) {
      throw new CrewError(`\`codex login status\` does not accept the copy on ${name}`, {
        remedy: "Use --codex to sign in there.",
      });
    }
    return "Both machines now share one login, so a refresh on one can log the other out. --codex gives the runner its own.";
  }

  async function signInToGithub(): Promise<string | undefined> {
    const on = ["--hostname", "github.com"];
    const note = await signIn(
      ["gh", "auth", "login", ...on, "--git-protocol", "https", "--web"],
      ["gh", "auth", "status", ...on],
    );
    await run("Could not make git use gh's login", scriptCommand(useGh, {}));
    return note;
  }

  async function addServer(server: McpServer): Promise<undefined> {
    await requireProgram("claude");
    await run(`Could not add ${server.name}`, scriptCommand(addMcp, { ...server }));
  }

  const step = (wanted: unknown, what: string, perform: SetupStep["perform"]): SetupStep[] =>
    wanted ? [{ what, perform }] : [];
  const configure = (key: string, value: string | undefined): SetupStep[] =>
    step(value, `set git's ${key} to ${value}`, () =>
      run("Could not configure git", { argv: ["git", "config", "--global", "--", key, value ?? ""] }),
    );
  const steps = [
    ...(runner.provision ?? []),
    ...step(true, "prepare the directories", prepare),
    ...step(applyNetworkPolicy, "apply the allow-list as the network policy", applyPolicy),
    ...configure("user.name", choices.gitName),
    ...configure("user.email", choices.gitEmail),
    ...step(choices.github, "sign in to GitHub", signInToGithub),
    ...step(choices.claude, "sign in to Claude Code", () =>
      signIn(["claude", "auth", "login"], ["claude", "auth", "status"]),
    ),
    ...step(codexLogin, "copy this machine's Codex login", () => copyCodexLogin(codexLogin ?? "")),
    ...step(choices.codex, "sign in to Codex", () => signIn(["codex", "login", "--device-auth"], CODEX_STATUS)),
    ...servers.flatMap((server) => [
      ...step(true, `add the MCP server ${server.name} to Claude Code`, () => addServer(server)),
      ...step(!choices.skipMcpAuth, `sign in to ${server.name}`, () =>
        signIn(["claude", "mcp", "login", server.name, "--no-browser"]),
      ),
    ]),
  ];
  return { steps, checkpoint: checkpoint && choices.checkpoint ? () => checkpoint("crew remote setup") : undefined };
}
