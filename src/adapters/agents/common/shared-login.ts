import { createHash } from "node:crypto";
import type { Host } from "../../../model/host.ts";
import { execOrThrow } from "../../../os/exec.ts";
import { shellCommand } from "../../../os/shell.ts";
import { decodeText } from "../../../os/text.ts";
import { type Fields, parseFields, readText } from "./json.ts";

/** How one agent's login file is read. */
export interface LoginFormat {
  fileName: string;
  /** The user's login, with those of the agents' tokens that can be a later refresh of it, and nothing else. */
  adopt(user: Fields, shared: Fields): Fields;
}

const SAVING_MS = 5000;

// Agents can plant links in the shared directory. A rename into it replaces a link and follows none.
const SHARE = `umask 077
[ -L "$1/shared" ] && rm "$1/shared"
mkdir -p "$1/shared" "$1/draft.$$" && cat >"$1/draft.$$/$2" || exit
[ -d "$1/shared/$2" ] && rm -rf "$1/shared/$2"
mv -f "$1/draft.$$/$2" "$1/shared/" && rmdir "$1/draft.$$"`;
// The user's file may itself be a link, which must stay one.
const GIVE_BACK = `umask 077; file=$(realpath "$1") && cat >"$file.crew.$$" && mv -f "$file.crew.$$" "$file"`;

export function isToken(value: unknown): value is string {
  return typeof value === "string" && /^[\w.~+/=-]{8,16384}$/.test(value);
}

export function digest(content: string): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

async function reconcile(host: Host, format: LoginFormat, userFile: string, root: string): Promise<string | undefined> {
  const directory = `${root}/shared`;
  const [userJson, sharedFile, agreed] = await Promise.all([
    readText(host, userFile),
    host.read(`${directory}/${format.fileName}`, { within: root }),
    readText(host, `${root}/agreed`),
  ]);
  const sharedJson = sharedFile && decodeText(sharedFile.content);
  const run = (script: string, args: string[], input?: string): Promise<string> =>
    execOrThrow(host, shellCommand(script, ...args), `Could not share the login in ${userFile}`, { input });
  if (userJson === undefined) {
    // The user signed out, and so do the agents.
    if (sharedJson !== undefined) await run('[ -L "$1" ] || rm -f "$1/$2"', [directory, format.fileName]);
    return undefined;
  }
  const userChanged = agreed !== digest(userJson);
  if (sharedJson === userJson && !userChanged) return directory;

  const user = parseFields(userJson);
  const shared = parseFields(sharedJson);
  // An agent may be halfway through saving the only valid token.
  const age = Date.now() - (sharedFile?.modifiedAt ?? 0);
  if (sharedJson?.trimEnd().endsWith("}") === false && Math.abs(age) < SAVING_MS) return directory;

  const refreshed = format.adopt(user, shared);
  // After the user signs in again, what was last agreed on is stale however new it claims to be.
  const agentsChanged = agreed !== undefined && agreed !== digest(sharedJson ?? "");
  const agentsWin = agentsChanged && JSON.stringify(refreshed) !== JSON.stringify(user);
  const newest = agentsWin ? JSON.stringify(refreshed, null, 2) : userJson;
  if (agentsWin) await run(GIVE_BACK, [userFile], newest);
  await run(SHARE, [root, format.fileName], newest);
  await host.write([{ path: `${root}/agreed`, content: digest(newest) }]);
  return directory;
}

const underWay = new Map<string, Promise<string | undefined>>();

/**
 * A refresh token works once, so copies of a login would sign each other out. All runs share one directory that
 * holds only the login, and this brings it and the user's file to the newer of the two. Undefined without a login.
 */
export function shareLogin(
  host: Host,
  format: LoginFormat,
  userFile: string,
  account: string,
): Promise<string | undefined> {
  const root = `${host.secretDir}/logins/${digest(`${userFile}\n${account}`)}`;
  const key = `${host.name}:${root}`;
  const result = underWay.get(key) ?? reconcile(host, format, userFile, root).finally(() => underWay.delete(key));
  underWay.set(key, result);
  return result;
}
