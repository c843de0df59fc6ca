import type { Host } from "../../../domain/host.ts";
import { shellLine } from "../../../os/shell.ts";
import type { CommandLine } from "../common/command-line.ts";
import { fields, text } from "../common/json.ts";
import { combine, type Setup } from "../common/launch-script.ts";
import { claimsOf, digest, type Login, shareLogin, tokenExpiry } from "../common/shared-login.ts";

const FILE_NAME = "auth.json";

export function userDirectory(host: Host, line: CommandLine): string {
  return line.env.CODEX_HOME?.replace(/\/+$/, "") || `${host.home}/.codex`;
}

export function loginFile(host: Host, line: CommandLine): string {
  return `${userDirectory(host, line)}/${FILE_NAME}`;
}

export function apiKey(line: CommandLine): string | undefined {
  return line.env.CODEX_API_KEY || line.env.OPENAI_API_KEY || undefined;
}

export function loginOf(host: Host, line: CommandLine): Login {
  return {
    vendor: "codex",
    package: "@openai/codex",
    signIn: "codex login",
    line,
    file: loginFile(host, line),
    isNeeded: true,
    expiresAt: ({ tokens }) => tokenExpiry(fields(tokens).access_token),
    account({ tokens }): string {
      const { account_id, id_token, access_token } = fields(tokens);
      return JSON.stringify([account_id, text(claimsOf(id_token).sub), text(claimsOf(access_token).sub)]);
    },
  };
}

/** Through a link, Codex finds the renewed copy when its token is refused or about to run out. */
export async function carryLogin(host: Host, line: CommandLine, configDir: string): Promise<Partial<Setup>> {
  const link = (directory: string): string[] => [shellLine(["ln", "-sf", `${directory}/${FILE_NAME}`, configDir])];
  const shared = await shareLogin(host, loginOf(host, line));
  if (shared !== undefined) return combine(shared.setup, { steps: link(shared.directory) });
  const key = apiKey(line);
  if (key === undefined) return {};
  // With a key only in a variable, Codex still shows its sign-in screen.
  const directory = `${host.secretDir}/logins/${digest(key)}`;
  const content = JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: key });
  return {
    steps: link(directory),
    readable: [directory],
    files: [{ path: `${directory}/${FILE_NAME}`, content }],
  };
}
