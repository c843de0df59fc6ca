import { basename, dirname, resolve } from "node:path/posix";
import type { Host } from "../../../domain/host.ts";
import { execOrThrow } from "../../../os/exec.ts";
import { expandHome } from "../../../os/paths.ts";
import { quote, shellCommand, shellLine } from "../../../os/shell.ts";
import type { CommandLine } from "./command-line.ts";
import type { Setup } from "./launch-script.ts";

/** Launches in one pass share one look at the host. */
const FRESH_MS = 2000;

// Prints four NUL-ended fields for each find: its kind, its path, its real path and, for a link, its text.
const SURVEY = `
found() { printf '%s\\0%s\\0%s\\0%s\\0' "$1" "$2" "$(if [ -L "$2" ]; then realpath "$2"; else printf %s "$2"; fi)" "$3"; }
while [ "$1" != -- ]; do
  path=$(command -v "$1") && case $path in /*) found program "$path" ;; esac
  shift
done
shift
IFS='
'
for pattern; do
  for path in "\${pattern%/*}"/\${pattern##*/}; do
    if [ -f "$path" ]; then found file "$path"
    elif [ -d "$path" ]; then
      found directory "$path"
      for link in $(find "$path/" -maxdepth 3 -name node_modules -prune -o -type l -print); do
        [ -e "$link" ] && found link "$(cd "\${link%/*}" && pwd -P)/\${link##*/}" "$(readlink "$link")"
      done
    fi
  done
done
exit 0`;

interface Find {
  kind: string;
  path: string;
  real: string;
  linkText: string;
}

const surveys = new WeakMap<Host, Map<string, Promise<Find[]>>>();

function survey(host: Host, line: CommandLine, patterns: string[]): Promise<Find[]> {
  const recent = surveys.get(host) ?? new Map<string, Promise<Find[]>>();
  surveys.set(host, recent);
  const command = { ...shellCommand(SURVEY, ...line.programs, "--", ...patterns), env: { PATH: line.env.PATH ?? "" } };
  const key = JSON.stringify([line.text, patterns]);
  const known = recent.get(key);
  if (known !== undefined) return known;
  const finds = execOrThrow(host, command, `Could not look for the files of ${line.name}`).then((output) =>
    [...output.matchAll(/(.*?)\0(.*?)\0(.*?)\0(.*?)\0/gs)].map(([, kind = "", path = "", real, linkText = ""]) => ({
      kind,
      path,
      real: real || path,
      linkText,
    })),
  );
  recent.set(key, finds);
  setTimeout(() => recent.delete(key), FRESH_MS).unref();
  return finds;
}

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
