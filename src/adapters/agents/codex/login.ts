import type { Host } from "../../../model/host.ts";
import { shellLine } from "../../../os/shell.ts";
import type { CommandLine } from "../common/command-line.ts";
import { type Fields, fields, parseFields, readText, text } from "../common/json.ts";
import type { Setup } from "../common/launch-script.ts";
import { digest, isToken, type LoginFormat, shareLogin } from "../common/shared-login.ts";

const CLOCK_SLACK_MS = 5 * 60_000;

function subjectOf(token: unknown): string | undefined {
  return text(parseFields(Buffer.from(text(token)?.split(".")[1] ?? "", "base64url").toString()).sub);
}

function accountOf(login: Fields): string {
  const tokens = fields(login.tokens);
  return JSON.stringify([tokens.account_id, subjectOf(tokens.id_token), subjectOf(tokens.access_token)]);
}

function refreshedAt(login: Fields): number {
  return Date.parse(text(login.last_refresh) ?? "") || 0;
}

const LOGIN: LoginFormat = {
  fileName: "auth.json",
  adopt(user, shared): Fields {
    const own = fields(user.tokens);
    const { id_token, access_token, refresh_token } = fields(shared.tokens);
    const at = refreshedAt(shared);
    const isNewer = at > refreshedAt(user) && at < Date.now() + CLOCK_SLACK_MS;
    const isSameLogin = own.refresh_token !== undefined && accountOf(user) === accountOf(shared);
    if (!isNewer || !isSameLogin || ![id_token, access_token, refresh_token].every(isToken)) return user;
    return {
      ...user,
      tokens: { ...own, id_token, access_token, refresh_token },
      last_refresh: new Date(at).toISOString(),
    };
  },
};

export function userDirectory(host: Host, line: CommandLine): string {
  return line.env.CODEX_HOME?.replace(/\/+$/, "") || `${host.home}/.codex`;
}

export function loginFile(host: Host, line: CommandLine): string {
  return `${userDirectory(host, line)}/${LOGIN.fileName}`;
}

export function apiKey(line: CommandLine): string | undefined {
  return line.env.CODEX_API_KEY || line.env.OPENAI_API_KEY || undefined;
}

export async function reconcileLogin(host: Host, line: CommandLine): Promise<string | undefined> {
  const file = loginFile(host, line);
  return shareLogin(host, LOGIN, file, accountOf(parseFields(await readText(host, file))));
}

/** Codex writes a refreshed login through a link, where a copy would diverge. */
export async function carryLogin(host: Host, line: CommandLine, configDir: string): Promise<Partial<Setup>> {
  const link = (directory: string): string[] => [shellLine(["ln", "-sf", `${directory}/${LOGIN.fileName}`, configDir])];
  const shared = await reconcileLogin(host, line);
  if (shared !== undefined) return { steps: link(shared), writable: [shared] };
  const key = apiKey(line);
  if (key === undefined) return {};
  // With a key only in a variable, Codex still shows its sign-in screen.
  const directory = `${host.secretDir}/logins/${digest(key)}`;
  const content = JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: key });
  return {
    steps: link(directory),
    readable: [directory],
    files: [{ path: `${directory}/${LOGIN.fileName}`, content }],
  };
}
