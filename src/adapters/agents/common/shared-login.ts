import { createHash } from "node:crypto";
import { basename } from "node:path/posix";
import pMemoize from "p-memoize";
import { type Command, type Host, LOCAL_HOST } from "../../../domain/host.ts";
import { execOrThrow } from "../../../os/exec.ts";
import detach from "../../../os/sh/detach.sh";
import { quote, scriptText, shellCommand } from "../../../os/shell.ts";
import { decodeText } from "../../../os/text.ts";
import type { CommandLine } from "./command-line.ts";
import { amount, type Fields, parseFields, readText, text } from "./json.ts";
import { pickVariables, type Setup } from "./launch-script.ts";
import loginKeeper from "./sh/login-keeper.sh";

/** The user's login to a vendor, on the run's host. */
export interface Login {
  /** The name of its program. */
  vendor: "claude" | "codex" | "gemini" | "opencode" | "cursor-agent" | "agy";
  /** The vendor's npm package, and its command to sign in. */
  package?: string;
  signIn: string;
  line: CommandLine;
  file: string;
  /** On macOS, the keychain item that comes before the file. */
  keychainItem?: string;
  /** False when the agent pays with something else, so that a launch need not wait for a refresh. */
  isNeeded: boolean;
  /** When the access token runs out. */
  expiresAt(content: Fields): number | undefined;
  /** What earlier versions named their shared directory after. */
  account?(content: Fields): string;
}

/**
 * The fields of a login that renew it, which no agent gets. The same pattern for JavaScript and `sed -E`. Gemini CLI
 * would give its token up five minutes before `expiry_date`, which is before the keeper can get another.
 */
export const RENEWING_FIELDS = String.raw`"(refreshToken|refresh_token|refresh|clientSecret|expiry_date)" *: *("([^"\\]|\\.)*"|[0-9]+)`;
/** opencode keeps GitHub's token, which renews nothing, as `refresh`. That name is spelled with an escape to spare it. */
const MISNAMED_FIELD = `("github-copilot[^"]*" *: *[{][^}]*)"refresh"`;
/** The keeper gives a sign every two seconds. */
const MAX_KEEPER_SILENCE_MS = 10_000;
/** With less left than this, a launch waits for the refresh. */
const MIN_TOKEN_LIFE_MS = 60_000;
const MAX_REFRESH_MS = 240_000;
/** What the vendor's CLI needs to find the login and reach its endpoint. An API key would take the login's place. */
const KEEPER_VARIABLES =
  /^(PATH|LANG|TMPDIR|XDG_\w+|(https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|(NVM|ASDF|MISE|VOLTA)_(\w+_)?(DIR|HOME)|CLAUDE_(\w+_)?CONFIG_DIR|CLAUDE_CODE_(CUSTOM_OAUTH_URL|CLIENT_\w+)|GEMINI_CLI_HOME|GOOGLE_CLOUD_PROJECT|CODEX_(HOME|CA_CERTIFICATE|REFRESH_TOKEN_URL_OVERRIDE))$/i;
const START_KEEPER = `${detach.text}detach /bin/sh -c "$1" groundcrew-login keep`;

export function digest(content: string): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

/** When a JSON web token runs out. */
export function tokenExpiry(token: unknown): number | undefined {
  return amount(claimsOf(token).exp) * 1000 || undefined;
}

export function claimsOf(token: unknown): Fields {
  return parseFields(Buffer.from(text(token)?.split(".")[1] ?? "", "base64url").toString());
}

/** Lists every copy of a login that a keeper has given to agents. */
export function historyFile(host: Host): string {
  return `${host.secretDir}/logins/history`;
}

function rootOf(host: Host, login: Login): string {
  return `${host.secretDir}/logins/kept-${digest(login.file)}`;
}

/** The login as agents get it, byte for byte as the keeper writes it. Undefined when it is half saved. */
export function withoutRenewal(json: string): string | undefined {
  const line = json.replace(/[\r\n\t]/g, "").trim();
  if (!line.endsWith("}")) return undefined;
  return line
    .replace(new RegExp(MISNAMED_FIELD, "g"), '$1"\\u0072efresh"')
    .replace(new RegExp(RENEWING_FIELDS, "g"), '"$1":""');
}

/** Only the vendor's program: the rest of `cmd`, or a program in the worktree, may be an agent's work. */
function keeperScript(host: Host, login: Login, content: Fields): string {
  const { line, vendor, file } = login;
  const named = line.programs.at(-1) ?? "";
  const isDirect = basename(named) === vendor;
  return scriptText(loginKeeper, {
    vendor,
    program: isDirect && named.startsWith("/") ? named : vendor,
    package: isDirect ? "" : login.package,
    file,
    keychain: login.keychainItem,
    root: rootOf(host, login),
    history: historyFile(host),
    old_root: `${host.secretDir}/logins/${digest(`${file}\n${login.account?.(content)}`)}`,
    renewing: RENEWING_FIELDS,
    misnamed: MISNAMED_FIELD,
    failure: `${vendor} could not refresh its login`,
    remedy: `Check the network, or run \`${login.signIn}\`${host.name === LOCAL_HOST ? "" : ` on ${host.name}`}.`,
  });
}

interface Sharing {
  directory: string;
  setup: Partial<Setup>;
  /** Settles once a keeper runs. */
  kept: Promise<unknown>;
}

async function share(host: Host, login: Login, waits: boolean): Promise<Sharing | undefined> {
  const root = rootOf(host, login);
  const directory = `${root}/given`;
  const copy = `${directory}/${basename(login.file)}`;
  const source = login.keychainItem === undefined ? login.file : copy;
  const [found, alive] = await Promise.all([readText(host, source), host.read(`${root}/alive`)]);
  if (found === undefined && login.keychainItem === undefined) return undefined;

  const content = parseFields(found);
  const script = keeperScript(host, login, content);
  const env = { ...pickVariables(login.line.env, KEEPER_VARIABLES), HOME: host.home, USER: host.user };
  const failure = `Could not look after the login in ${login.file}`;
  const keeper = (command: Command): Promise<string> =>
    execOrThrow(host, { ...command, env, cleanEnv: true }, failure, { timeoutMs: MAX_REFRESH_MS });
  const isKept = alive !== undefined && Math.abs(Date.now() - alive.modifiedAt) < MAX_KEEPER_SILENCE_MS;
  const isSpent = login.isNeeded && (login.expiresAt(content) ?? Infinity) < Date.now() + MIN_TOKEN_LIFE_MS;
  // Only the keeper reads the keychain.
  const mustWait = waits && (isSpent || (source === copy && !isKept));
  const wanted = { path: `${root}/wanted/${digest(host.stateDir)}`, content: `${host.stateDir}/work/\n` };
  // The write comes first, since it makes sure that the directory is the user's.
  const claimed = isKept ? undefined : host.write([wanted]);
  if (mustWait) await Promise.all([claimed, keeper(shellCommand(script, "once"))]);
  const given = mustWait || source === copy ? undefined : withoutRenewal(found ?? "");
  return {
    directory,
    kept: Promise.resolve(claimed?.then(() => keeper(shellCommand(START_KEEPER, script)))),
    setup: {
      files: [
        wanted,
        given === undefined ? { path: `${directory}/.keep`, content: "" } : { path: copy, content: given },
      ],
      readable: [directory],
      // Last in the output, where a role's failure is read from.
      steps: login.isNeeded
        ? [`trap ${quote(`[ $? = 0 ] || cat ${quote(`${directory}/problem`)} >&2 2>/dev/null`)} EXIT`]
        : [],
    },
  };
}

/** Launches that come together share one refresh. */
const shareTogether = pMemoize((host: Host, login: Login) => share(host, login, true), {
  cache: false,
  cacheKey: ([host, login]) => `${host.name}:${rootOf(host, login)}:${login.isNeeded}`,
});

/**
 * Gives agents a directory that they can only read, with the user's login less its refresh tokens. A keeper renews
 * that copy. Undefined without a login.
 */
export async function shareLogin(host: Host, login: Login): Promise<Omit<Sharing, "kept"> | undefined> {
  const sharing = await shareTogether(host, login);
  // The launch does not wait for the keeper. Should that fail to start, `keepLogin` tries again and says why.
  sharing?.kept.catch(() => {});
  return sharing;
}

/** Starts the keeper again if it has gone. */
export async function keepLogin(host: Host, login: Login): Promise<void> {
  await (await share(host, login, false))?.kept;
}

/** Why the last refresh failed, with the remedy. */
export async function loginProblem(host: Host, login: Login): Promise<string | undefined> {
  const [problem, file] = await Promise.all([
    host.read(`${rootOf(host, login)}/given/problem`),
    host.read(login.file, { limit: 0 }),
  ]);
  const hasSignedInSince = (file?.modifiedAt ?? 0) > (problem?.modifiedAt ?? 0);
  return problem === undefined || hasSignedInSince ? undefined : decodeText(problem.content).trim();
}
