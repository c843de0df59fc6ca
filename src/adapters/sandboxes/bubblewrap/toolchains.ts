import { basename, dirname, resolve } from "node:path/posix";
import type { HostFacts } from "../../../domain/host.ts";
import { isWithin } from "../common/access.ts";
import { CERTIFICATE_VARIABLES, TOOLCHAIN_VARIABLES } from "../common/environment.ts";
import type { Survey } from "./survey.ts";

/** Not all of `/`: a read-only mount does not stop a connection to a socket in it. */
export const SYSTEM_DIRECTORIES = [
  ...["/usr", "/etc", "/opt", "/sys", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"],
  ...["/nix/store", "/gnu/store", "/run/current-system/sw", "/var/lib/dpkg", "/var/cache/fontconfig"],
];

/** Under HOME. Where a manager keeps logins or caches beside its programs, only the programs are named. */
const MANAGERS = [
  ...[".nvm", ".config/nvm", ".fnm", ".local/share/fnm", ".nodenv", ".volta/bin", ".volta/tools", ".bun/bin"],
  ...[".asdf", ".tool-versions", ".local/share/mise", ".pyenv", ".rbenv", ".goenv"],
  ...[".rustup", ".cargo/bin", ".sdkman/candidates", ".local/share/uv/python", ".cache/ms-playwright"],
  ...[".bun/install/global", ".local/share/pnpm/global", ".claude/local", ".config/git/ignore"],
];

/** Under HOME. These hold many programs' data, so none is ever shown whole. */
const SHARED = [".local", ".local/share", ".local/state", ".config", ".cache", "Documents", "Downloads", "Desktop"];
const HOLD_LOGINS = [".cargo", ".claude", ".codex", ".gemini", ".cursor", ".docker", ".gem", ".m2", ".gradle"];
const NEVER = [".ssh", ".gnupg", ".aws", ".kube", ".azure", ".config/gh", ".config/gcloud", ".password-store"];
const SHARED_BY_ALL = /^\/((tmp|var|run|mnt|media|srv|root|home|home\/[^/]+|var\/[^/]+|run\/user(\/\d+)?))?$/;
const NOT_PROGRAMS = /^\/(proc|dev|mnt\/[a-z]|mnt\/wslg?)(\/|$)/;

const PREFIX_PARTS = ["lib", "lib64", "libexec", "include", "share", "conf", "pyvenv.cfg", "Cellar", "opt"];
const GO_PARTS = ["src", "pkg", "go.env", "VERSION"];

export function isSystem(path: string): boolean {
  return SYSTEM_DIRECTORIES.some((directory) => isWithin(path, directory));
}

function absolute(paths: readonly (string | undefined)[]): string[] {
  return paths.flatMap((path) => (path?.startsWith("/") && !path.includes("\n") ? [resolve(path)] : []));
}

function programDirectories(host: HostFacts): string[] {
  return absolute(host.env.PATH?.split(":") ?? []).filter((path) => !NOT_PROGRAMS.test(path));
}

/** The system's own `bin` directories are large, and their links stay within the system. */
export function searchedDirectories(host: HostFacts): string[] {
  return programDirectories(host).filter((path) => !/^(\/usr)?\/s?bin$/.test(path));
}

export function toolchainCandidates(host: HostFacts): string[] {
  const named = [...TOOLCHAIN_VARIABLES, ...CERTIFICATE_VARIABLES].map((name) => host.env[name]);
  return [...programDirectories(host), ...absolute(named), ...MANAGERS.map((path) => `${host.home}/${path}`)];
}

/** What to show read-only so that the programs on the user's PATH run. */
export function toolchainPaths(host: HostFacts, survey: Survey, hidden: readonly string[]): string[] {
  const homes = [host.home, survey.realPaths.get(host.home) ?? host.home];
  const inHomes = (paths: string[]): string[] => homes.flatMap((home) => paths.map((path) => `${home}/${path}`));
  const broad = [...homes, ...inHomes([...SHARED, ...HOLD_LOGINS, ...NEVER])];
  const closed = [...inHomes(NEVER), ...hidden.filter((path) => !homes.some((home) => isWithin(home, path)))];
  const mayShow = (path: string): boolean =>
    !SHARED_BY_ALL.test(path) &&
    !NOT_PROGRAMS.test(path) &&
    !broad.some((directory) => isWithin(directory, path)) &&
    !closed.some((directory) => isWithin(path, directory));

  function withInstallRoot(directory: string): string[] {
    const prefix = dirname(directory);
    if (!/^s?bin$/.test(basename(directory))) return [directory];
    if (inHomes([".local"]).includes(prefix)) return [directory, `${prefix}/lib`];
    if (!mayShow(prefix)) return [directory];
    // ~/go is a workspace, with the user's sources and a cache that must stay writable.
    const isGoRoot = /^go[\d.]*$/.test(basename(prefix)) && !homes.includes(dirname(prefix));
    return [directory, ...[...PREFIX_PARTS, ...(isGoRoot ? GO_PARTS : [])].map((part) => `${prefix}/${part}`)];
  }

  function installOf(program: string): string[] {
    const packaged = /^.*?\/node_modules(?=\/)|^.*\/\.local\/share\/[^/]+\/(versions|venvs|tools)(?=\/)/.exec(program);
    if (packaged) return [packaged[0]];
    // Any other directory may be a project of the user's, so it gives up the one file.
    const directory = dirname(program);
    return basename(directory) === "bin" && mayShow(directory) ? withInstallRoot(directory) : [program];
  }

  const present = toolchainCandidates(host).flatMap((path) => {
    const real = survey.realPaths.get(path);
    return real !== undefined && mayShow(real) ? [path, real] : [];
  });
  const linked = survey.linkTargets.filter((path) => !isSystem(path)).flatMap(installOf);
  const paths = [...new Set([...present.flatMap(withInstallRoot), ...linked])].filter(
    (path) => mayShow(path) && !isSystem(path),
  );
  return paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}
