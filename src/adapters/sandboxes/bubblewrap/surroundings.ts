import type { HostFacts } from "../../../domain/host.ts";
import { isWithin } from "../common/access.ts";
import { globalNpmrcPaths } from "../common/npm-settings.ts";
import { inPlace, type Mount, type Surroundings } from "./mounts.ts";
import { INSIDE } from "./network.ts";
import type { Survey } from "./survey.ts";
import { SYSTEM_DIRECTORIES, toolchainCandidates, toolchainPaths } from "./toolchains.ts";

/** Sockets and logins that could lie inside a directory that the sandbox shows. */
function privatePaths(host: HostFacts): string[] {
  const { env, uid } = host;
  const paths = [
    env.TMUX_TMPDIR && `${env.TMUX_TMPDIR}/tmux-${uid}`,
    env.TMUX?.split(",")[0],
    env.SSH_AUTH_SOCK,
    env.XDG_RUNTIME_DIR,
    isWithin(host.secretDir, host.stateDir) ? undefined : host.secretDir,
    ...globalNpmrcPaths(host),
    env.DOCKER_HOST?.replace("unix://", ""),
    ...["/etc/gitconfig", "/opt/containerd", "/usr/local/var"],
  ];
  return paths.flatMap((path) => (path?.startsWith("/") ? [path] : []));
}

/** The paths that `surroundingsOf` needs a survey of. */
export function pathsToSurvey(host: HostFacts, hidden: readonly string[]): string[] {
  return [host.home, ...SYSTEM_DIRECTORIES, ...hidden, ...privatePaths(host), ...toolchainCandidates(host)];
}

export function surroundingsOf(
  host: HostFacts,
  survey: Survey,
  hidden: readonly string[],
  certificates: readonly string[],
): Surroundings {
  const real = (path: string): string => survey.realPaths.get(path) ?? path;
  const system = SYSTEM_DIRECTORIES.filter((path) => survey.realPaths.has(path)).map(
    (path): Mount =>
      real(path).startsWith("/usr/") ? { kind: "link", target: path, source: real(path) } : inPlace("read", path),
  );
  const scratch = ["/tmp", "/var/tmp", INSIDE].map((target): Mount => ({ kind: "scratch", target }));
  const directories = hidden.flatMap((path) => [path, real(path)]);
  return {
    home: host.home,
    system: [...system, ...scratch],
    toolchains: [...toolchainPaths(host, survey, directories), ...certificates],
    hidden: [...directories, real(host.home), ...privatePaths(host).map(real), ...survey.rootOnly],
  };
}
