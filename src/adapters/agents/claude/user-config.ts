import { createHash } from "node:crypto";
import type { Environment, Host } from "../../../domain/host.ts";
import type { CommandLine } from "../common/command-line.ts";
import { type Fields, fields, list, readUserJson, text } from "../common/json.ts";
import { combine, pickVariables, type Setup } from "../common/launch-script.ts";
import { type Login, shareLogin } from "../common/shared-login.ts";

const KEYS = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)))$/;

/** The user's own Claude Code, on the run's host. */
export interface UserConfig {
  directory: string;
  settings: Fields;
  /** `.claude.json`. */
  state: Fields;
  /** The command's variables, with the `env` setting. */
  env: Environment;
}

function customDirectory(line: CommandLine): string | undefined {
  return line.env.CLAUDE_CONFIG_DIR?.replace(/\/+$/, "") || undefined;
}

export function userDirectory(host: Host, line: CommandLine): string {
  return customDirectory(line) ?? `${host.home}/.claude`;
}

export async function readUserConfig(host: Host, line: CommandLine): Promise<UserConfig> {
  const custom = customDirectory(line);
  const directory = userDirectory(host, line);
  const [settings, state] = await Promise.all([
    readUserJson(host, `${directory}/settings.json`),
    readUserJson(host, `${custom ?? host.home}/.claude.json`),
  ]);
  const set = Object.entries(fields(settings.env)).map(([name, value]) => [name, String(value)]);
  return { directory, settings, state, env: { ...line.env, ...Object.fromEntries(set) } };
}

function loginFile({ env, directory }: UserConfig): string {
  return `${env.CLAUDE_SECURESTORAGE_CONFIG_DIR || directory}/.credentials.json`;
}

/** Claude Code names the item after its directory, unless that is the default one. */
function keychainItem({ env }: UserConfig): string {
  const directory = env.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? env.CLAUDE_CONFIG_DIR;
  const suffix = directory ? `-${createHash("sha256").update(directory.normalize()).digest("hex").slice(0, 8)}` : "";
  return `Claude Code-credentials${suffix}`;
}

/** A user who told Claude Code not to use the key pays by subscription, and must go on doing so. */
export function approvedKeys({ state, env }: UserConfig): string[] {
  const key = env.ANTHROPIC_API_KEY?.trim().slice(-20);
  return key && !list(fields(state.customApiKeyResponses).rejected).includes(key) ? [key] : [];
}

export function loginOf(host: Host, line: CommandLine, user: UserConfig): Login {
  const { ANTHROPIC_API_KEY: _key, ...others } = pickVariables(user.env, KEYS);
  return {
    vendor: "claude",
    package: "@anthropic-ai/claude-code",
    signIn: "claude auth login",
    line,
    file: loginFile(user),
    keychainItem: host.platform === "darwin" ? keychainItem(user) : undefined,
    isNeeded: ![...approvedKeys(user), ...Object.values(others), user.settings.apiKeyHelper].some(Boolean),
    expiresAt({ claudeAiOauth }): number | undefined {
      const { expiresAt } = fields(claudeAiOauth);
      return typeof expiresAt === "number" ? expiresAt : undefined;
    },
    account: () => text(fields(user.state.oauthAccount).accountUuid) ?? "",
  };
}

export async function carryLogin(host: Host, line: CommandLine, user: UserConfig): Promise<Partial<Setup>> {
  const shared = await shareLogin(host, loginOf(host, line, user));
  return shared ? combine(shared.setup, { env: { CLAUDE_SECURESTORAGE_CONFIG_DIR: shared.directory } }) : {};
}

export async function findLogin(host: Host, user: UserConfig): Promise<string | undefined> {
  const [variable] = Object.entries(pickVariables(user.env, KEYS)).find(([, value]) => value !== "") ?? [];
  if (variable !== undefined) return variable;
  if (user.settings.apiKeyHelper !== undefined) return "apiKeyHelper";
  if (user.state.primaryApiKey !== undefined) return "a saved API key";
  if ((await readUserJson(host, loginFile(user))).claudeAiOauth !== undefined) return loginFile(user);
  return host.platform === "darwin" && user.state.oauthAccount !== undefined ? "the keychain" : undefined;
}
