import type { AgentPlace, HeadlessRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { type CommandLine, unlessGiven } from "../common/command-line.ts";
import { readText, readUserJson } from "../common/json.ts";
import { combine, endpointHosts, hostsOf, pickVariables, type Setup } from "../common/launch-script.ts";
import { COMMON_EVENTS, hookedSetup, withHooks } from "../common/signals.ts";
import { filesNamedIn, userFiles } from "../common/user-files.ts";
import { apiKey, carryLogin, loginFile, userDirectory } from "./login.ts";

const EVENTS = [...COMMON_EVENTS, "Interrupt"];
const CARRIED = ["*.md", "*.config.toml", "agents", "hooks", "prompts", "rules", "skills"];
const HOSTS = ["chatgpt.com", "ab.chatgpt.com", "auth.openai.com", "api.openai.com"];
export const VARIABLES =
  /^(OPENAI_(API_KEY|BASE_URL|ORGANIZATION|PROJECT)|CODEX_(API_KEY|CA_CERTIFICATE|REFRESH_TOKEN_URL_OVERRIDE))$/;
const APPROVAL_OPTIONS = ["--yolo", "--full-auto", "-a", "--ask-for-approval", "-s", "--sandbox"];

export function configDir(place: AgentPlace): string {
  return `${place.stateDir}/codex`;
}

export function setting(key: string, value: string | undefined): string[] {
  return value === undefined ? [] : ["-c", `${key}=${JSON.stringify(value)}`];
}

/** The strings given to some keys anywhere in TOML text, alone or in a list or inline table. */
function valuesOf(toml: string, keys: string): string[] {
  const assigned = toml.matchAll(
    new RegExp(`\\b(?:${keys})\\s*=\\s*("[^"]*"|'[^']*'|\\[[^\\]]*\\]|\\{[^}]*\\}|\\S+)`, "g"),
  );
  return [...assigned].flatMap(([, value = ""]) => value.match(/[^\s"',[\]{}=]+/g) ?? []);
}

/** The user's config, and all the TOML that applies: that, the chosen profile and the command's own overrides. */
async function readConfig(host: Host, line: CommandLine): Promise<{ config: string; applied: string }> {
  const directory = userDirectory(host, line);
  const profile = /(?:^| )(?:-p|--profile)[ =]([\w.-]+)/.exec(line.args.join(" "))?.[1];
  const [config = "", profileConfig] = await Promise.all([
    readText(host, `${directory}/config.toml`, { limit: 16 * 1024 * 1024 }),
    profile && readText(host, `${directory}/${profile}.config.toml`),
  ]);
  return { config, applied: [config, profileConfig, ...line.args].join("\n").replace(/^[ \t]*#.*/gm, "") };
}

export async function findLogin(host: Host, line: CommandLine): Promise<string | undefined> {
  if ((await host.read(loginFile(host, line), { limit: 0 })) !== undefined) return loginFile(host, line);
  if (apiKey(line) !== undefined) return "an API key in the environment";
  const [provider = "openai"] = valuesOf((await readConfig(host, line)).applied, "model_provider");
  return provider === "openai" ? undefined : `the provider ${provider}`;
}

export async function prepare(
  host: Host,
  line: CommandLine,
  request: HeadlessRequest,
): Promise<{ setup: Setup; settings: string[]; flags: string[] }> {
  const directory = userDirectory(host, line);
  const [{ config, applied }, { hooks }, login] = await Promise.all([
    readConfig(host, line),
    readUserJson(host, `${directory}/hooks.json`),
    carryLogin(host, line, configDir(request)),
  ]);
  const commands = `${JSON.stringify(hooks)} ${valuesOf(applied, "command|args|notify|model_instructions_file").join(" ")}`;
  const files = await userFiles(host, line, {
    carried: { paths: CARRIED.map((name) => `${directory}/${name}`), configDir: configDir(request) },
    readable: [`${host.home}/.agents/skills`, ...filesNamedIn(commands, host.home)],
  });
  const seeds = { "config.toml": config, "hooks.json": JSON.stringify({ hooks: withHooks(hooks, request, EVENTS) }) };
  const setup = combine(hookedSetup(request, configDir(request), seeds), files, login, {
    env: {
      ...pickVariables(host.env, VARIABLES),
      ...pickVariables(host.env, valuesOf(applied, "env_key|bearer_token_env_var|env_vars|env_http_headers")),
      CODEX_HOME: configDir(request),
    },
    hosts: [
      ...HOSTS,
      ...endpointHosts(pickVariables(line.env, VARIABLES)),
      ...hostsOf(valuesOf(applied, "\\w*base_url|url")),
    ],
  });
  const trust = request.judging ? "untrusted" : "trusted";
  return {
    setup,
    // Overrides rather than a profile, since the user's command may name one.
    settings: [
      ...["-c", `projects={${JSON.stringify(request.worktree)}={trust_level="${trust}"}}`],
      ...["-c", "check_for_update_on_startup=false"],
      ...setting("cli_auth_credentials_store", "file"),
    ],
    flags: [
      ...unlessGiven(line, ["--dangerously-bypass-hook-trust"]),
      ...(request.confined
        ? unlessGiven(line, ["--dangerously-bypass-approvals-and-sandbox"], ...APPROVAL_OPTIONS)
        : []),
    ],
  };
}
