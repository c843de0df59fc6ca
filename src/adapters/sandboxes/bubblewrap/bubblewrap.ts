import type { SandboxConfig } from "../../../domain/config.ts";
import type { Command, Host, PreparedCommand } from "../../../domain/host.ts";
import type { HostTraits, Sandbox, SandboxPolicy } from "../../../domain/sandbox.ts";
import { expandHome } from "../../../os/paths.ts";
import { quote, scriptText, shellCommand, shellLine } from "../../../os/shell.ts";
import { isWithin, takeLease, withConfiguredPaths } from "../common/access.ts";
import { baseEnvironment, confinedEnvironment, proxyEnvironment, QUIET_NODE } from "../common/environment.ts";
import { readNpmSettings } from "../common/npm-settings.ts";
import placeSettings from "../common/sh/place-settings.sh";
import { checkBubblewrap } from "./check.ts";
import { carriedGitSettings, renderGitConfig } from "./git-settings.ts";
import { mountScript, planMounts } from "./mounts.ts";
import { INSIDE, networkMounts, networkScript } from "./network.ts";
import { terminalFilter } from "./seccomp.ts";
import layersScript from "./sh/layers.sh";
import { pathsToSurvey, surroundingsOf } from "./surroundings.ts";
import { surveyHost } from "./survey.ts";
import { isSystem, searchedDirectories } from "./toolchains.ts";

const ISOLATION = [
  ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
  ...["--cap-drop", "ALL", "--die-with-parent", "--seccomp", "9"],
];
const GIT_CONFIG = `${INSIDE}/gitconfig`;
const PRELOAD = `${INSIDE}/quiet.cjs`;

const RESOLVER = "/etc/resolv.conf";

export async function openBubblewrap(
  host: Host,
  config: SandboxConfig,
  hidden: readonly string[],
  { hasNetworkPolicy }: HostTraits = {},
): Promise<Sandbox> {
  const [survey, npm] = await Promise.all([
    surveyHost(host, [...pathsToSurvey(host, hidden), RESOLVER], searchedDirectories(host)),
    readNpmSettings(host, config.hostPorts),
  ]);
  const git = carriedGitSettings(survey.gitConfig);
  const certificates = [npm.cafile, ...npm.certificates, git.get("http.sslcainfo")]
    .map((path) => expandHome(path ?? "", host.home))
    .filter((path) => path.startsWith("/") && !isSystem(path));
  const resolver = hasNetworkPolicy
    ? [survey.realPaths.get(RESOLVER) ?? RESOLVER].filter((path) => !isSystem(path))
    : [];
  const surroundings = surroundingsOf(host, survey, hidden, [...certificates, ...resolver]);
  const base = {
    // pnpm keeps its store here, and the usual place is read-only when it is on PATH.
    PNPM_HOME: `${host.home}/.cache/pnpm-home`,
    ...baseEnvironment(host, config.env),
    GIT_CONFIG_SYSTEM: GIT_CONFIG,
  };
  const bwrap = shellLine([
    // A Sprite's user has ambient capabilities, under which bubblewrap will not start.
    ...(hasNetworkPolicy ? ["setpriv", "--ambient-caps=-all"] : []),
    survey.bwrap ?? "bwrap",
    ...ISOLATION,
    ...(survey.canDisableUserNamespaces ? ["--disable-userns"] : []),
  ]);
  const filter = terminalFilter();

  function wrap(command: Command, policy: SandboxPolicy): PreparedCommand {
    const { layers, cacheMount: cache } = policy;
    const network = hasNetworkPolicy ? undefined : policy.network;
    const ownNetwork = hasNetworkPolicy && policy.network ? "" : " --unshare-net";
    const given = { ...base, ...proxyEnvironment(network), ...command.env };
    const env = { ...given, ...(policy.network && confinedEnvironment(given, PRELOAD)) };
    const access = withConfiguredPaths(policy, config, host.home);
    const mounts = planMounts(surroundings, access, network ? networkMounts(network) : []);
    const { prepare, options } = mountScript(mounts);
    // A user who shows their own settings gets them as they are.
    const settings = [{ target: ".npmrc", content: npm.render(env) }, ...npm.others]
      .map(({ target, content }) => ({ path: `${host.home}/${target}`, content }))
      .filter(({ path }) => !mounts.some(({ target }) => target.startsWith(`${host.home}/`) && isWithin(path, target)));
    const inside = [
      `printf %s ${quote(renderGitConfig(git))} >${GIT_CONFIG}`,
      `printf %s ${quote(QUIET_NODE)} >${PRELOAD}`,
      placeSettings.text,
      ...settings.map(({ path, content }) => shellLine(["place_settings", path, content])),
      ...(network ? [networkScript(network, survey.socat ?? "socat", npm.loopbackPorts)] : []),
      'exec "$@"',
    ];
    const last = ["--proc", "/proc", "--remount-ro", "/", "--chdir", command.cwd ?? host.home, "--"];
    const outside = [
      ...prepare,
      `set -- ${shellLine(last)} "$@"`,
      ...(layers
        ? [
            scriptText(layersScript, {
              layers: layers.directory,
              worktree: layers.worktree,
              writable: layers.writable,
              cache,
            }),
          ]
        : []),
      ...(network ? [takeLease(network)] : []),
      // Ctrl-C is for the command: it would end bubblewrap, and so everything, before the command could handle it.
      ...(survey.canResetSignals ? ["trap '' INT QUIT"] : []),
      // The filter arrives through a pipe, while descriptor 8 keeps stdin for the command.
      "exec 8<&0",
      `printf '${filter}' | ${bwrap}${ownNetwork} ${options.join(" ")} "$@" 9<&0 <&8 8<&-`,
    ];
    const { argv } = shellCommand(
      outside.join("\n"),
      ...(survey.canResetSignals ? ["/usr/bin/env", "--default-signal=INT,QUIT"] : []),
      ...shellCommand(inside.join("\n"), ...command.argv).argv,
    );
    return { command: { argv, cwd: command.cwd, env, cleanEnv: true }, files: [] };
  }

  const nothing = { readable: [], writable: [], overlays: [], protected: [], controlDir: host.stateDir };
  return {
    kind: "bubblewrap",
    canMount: true,
    usesProxy: true,
    wrap,
    check: () => checkBubblewrap(host, survey, wrap(shellCommand(":"), nothing).command),
  };
}
