import { basename, dirname, resolve } from "node:path/posix";
import pMemoize from "p-memoize";
import type { Host } from "../../../domain/host.ts";
import { execOrThrow } from "../../../os/exec.ts";
import { expandHome } from "../../../os/paths.ts";
import { quote, scriptCommand, shellLine } from "../../../os/shell.ts";
import type { CommandLine } from "./command-line.ts";
import type { Setup } from "./launch-script.ts";
import findUserFiles from "./sh/user-files.sh";

/** Launches in one pass share one look at the host. */
const FRESH_MS = 2000;

interface Find {
  kind: string;
  path: string;
  real: string;
  linkText: string;
}

class FreshSurveys extends Map<string, Find[]> {
  override set(key: string, finds: Find[]): this {
    setTimeout(() => this.delete(key), FRESH_MS).unref();
    return super.set(key, finds);
  }
}

const survey = pMemoize(
  async (host: Host, line: CommandLine, patterns: string[]): Promise<Find[]> => {
    const command = scriptCommand(findUserFiles, {}, ...line.programs, "--", ...patterns);
    const env = { PATH: line.env.PATH ?? "" };
    const output = await execOrThrow(host, { ...command, env }, `Could not look for the files of ${line.name}`);
    const records = [...output.matchAll(/(.*?)\0(.*?)\0(.*?)\0(.*?)\0/gs)];
    return records.map(([, kind = "", path = "", real, linkText = ""]) => ({
      kind,
      path,
      real: real || path,
      linkText,
    }));
  },
  {
    cache: new FreshSurveys(),
    cacheKey: ([host, line, patterns]) => JSON.stringify([host.name, host.stateDir, line.text, patterns]),
  },
);

/** A program needs what was installed with it. */
function installation(real: string): string {
  return /^.*?\/(node_modules|versions\/[^/]+|\.claude\/local)(?=\/)/.exec(real)?.[0] ?? real;
}

function pathsToRead({ kind, path, real, linkText }: Find, searched: string[]): string[] {
  if (kind === "program") return searched.includes(dirname(path)) ? [installation(real)] : [path, installation(real)];
  return kind === "link" ? [real, resolve(dirname(path), linkText)] : [path, real];
}

/** A path under another is already shown, and may be a link there, which nothing can be mounted on. */
function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  const covered = (path: string): boolean => path !== "/" && (all.has(dirname(path)) || covered(dirname(path)));
  return [...all].filter((path) => !covered(path) && !/^\/(usr|s?bin)\//.test(path));
}

function linkStep({ kind, path, real }: Find, configDir: string): string[] {
  const place = `${configDir}/${basename(path)}`;
  if (kind === "file") {
    // An agent saves its settings, which must not go through a link to the user's.
    return [`rm -f ${quote(place)}; ${shellLine(["cp", real, place])}`];
  }
  // Entry by entry, so that the agent can add its own beside them.
  const link = `[ -e "$1" ] && ln -s "$@" ${quote(place)} 2>/dev/null`;
  return kind === "directory" ? [`mkdir -p ${quote(place)}; set -- ${quote(real)}/*; ${link}`] : [];
}

export interface UserFiles {
  /** Shown in `configDir` under their own names. The last part of each may be a shell pattern. */
  carried?: { paths: string[]; configDir: string };
  /** Only made readable where they are. */
  readable?: string[];
}

/** Lets the agent read its own program and the user's instructions, skills and so on, wherever their links lead. */
export async function userFiles(host: Host, line: CommandLine, files: UserFiles = {}): Promise<Partial<Setup>> {
  const { carried, readable = [] } = files;
  const finds = await survey(host, line, [...(carried?.paths ?? []), ...readable]);
  const parents = new Set(carried?.paths.map(dirname));
  const shown = finds.filter(({ path }) => parents.has(dirname(path)) && !readable.includes(path));
  const searched = host.env.PATH?.split(":") ?? [];
  // A stray link must not open all of HOME, or the directory that holds the agent's login and history.
  const tooWide = (path: string): boolean =>
    path === "/" || [host.home, ...parents].some((kept) => `${kept}/`.startsWith(`${path}/`));
  return {
    steps: carried === undefined ? [] : shown.flatMap((find) => linkStep(find, carried.configDir)),
    readable: outermost(finds.flatMap((find) => pathsToRead(find, searched)).filter((path) => !tooWide(path))),
  };
}

/** The scripts that the user's hooks and MCP servers run, and the files that their instructions import. */
export function filesNamedIn(config: string, home: string): string[] {
  const named = config.matchAll(
    /(?<![\w/.:}-])(?:~|\$HOME|\$\{HOME\})?\/[\w.@+/-]+\.(?:sh|bash|py|[cm]?js|ts|rb|md)\b/g,
  );
  return [...new Set([...named].map(([path]) => expandHome(path.replace(/^\$\{?HOME\}?/, "~"), home)))];
}
