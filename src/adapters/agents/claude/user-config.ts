import type { Environment, Host } from "../../../model/host.ts";
import type { CommandLine } from "../common/command-line.ts";
import { amount, type Fields, fields, readUserJson, text } from "../common/json.ts";
import { pickVariables, type Setup } from "../common/launch-script.ts";
import { isToken, type LoginFormat, shareLogin } from "../common/shared-login.ts";

const LONGEST_TOKEN_LIFE_MS = 400 * 24 * 3600_000;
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

/** One grant of the user's, with the agents' tokens if those are newer. */
function newerGrant(users: unknown, agents: unknown): unknown {
  const own = fields(users);
  const { accessToken, refreshToken, expiresAt } = fields(agents);
  const isNewer = amount(expiresAt) > amount(own.expiresAt) && amount(expiresAt) < Date.now() + LONGEST_TOKEN_LIFE_MS;
  const isRefresh = isNewer && own.refreshToken !== undefined && isToken(accessToken) && isToken(refreshToken);
  return isRefresh ? { ...own, accessToken, refreshToken, expiresAt } : users;
}

// The file also holds the grants of MCP servers, each refreshed on its own.
const LOGIN: LoginFormat = {
  fileName: ".credentials.json",
  adopt(user, shared): Fields {
    const servers = Object.entries(fields(user.mcpOAuth)).map(([name, grant]) => [
      name,
      newerGrant(grant, fields(shared.mcpOAuth)[name]),
    ]);
    return {
      ...user,
      claudeAiOauth: newerGrant(user.claudeAiOauth, shared.claudeAiOauth),
      ...(servers.length > 0 && { mcpOAuth: Object.fromEntries(servers) }),
    };
  },
};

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
  return `${env.CLAUDE_SECURESTORAGE_CONFIG_DIR || directory}/${LOGIN.fileName}`;
}

export async function carryLogin(host: Host, user: UserConfig): Promise<Partial<Setup>> {
  const account = text(fields(user.state.oauthAccount).accountUuid) ?? "";
  const shared = await shareLogin(host, LOGIN, loginFile(user), account);
  if (shared !== undefined) return { env: { CLAUDE_SECURESTORAGE_CONFIG_DIR: shared }, writable: [shared] };
  if (host.platform !== "darwin") return {};
  // The keychain item is named after this variable, and the empty value names the default one.
  const item = user.env.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? user.env.CLAUDE_CONFIG_DIR ?? "";
  return { env: { CLAUDE_SECURESTORAGE_CONFIG_DIR: item } };
}

export async function findLogin(host: Host, user: UserConfig): Promise<string | undefined> {
  const [variable] = Object.entries(pickVariables(user.env, KEYS)).find(([, value]) => value !== "") ?? [];
  if (variable !== undefined) return variable;
  if (user.settings.apiKeyHelper !== undefined) return "apiKeyHelper";
  if (user.state.primaryApiKey !== undefined) return "a saved API key";
  if ((await readUserJson(host, loginFile(user))).claudeAiOauth !== undefined) return loginFile(user);
  return host.platform === "darwin" && user.state.oauthAccount !== undefined ? "the keychain" : undefined;
}
