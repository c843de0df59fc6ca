import type { AgentPlace, AgentRequest, HeadlessRequest } from "../../../domain/agent.ts";
import type { Environment, Host } from "../../../domain/host.ts";
import { expandHome } from "../../../os/paths.ts";
import { type CommandLine, hasOption, unlessGiven } from "../common/command-line.ts";
import { type Fields, fields, readText } from "../common/json.ts";
import { combine, endpointHosts, hostsOf, pickVariables, type Setup } from "../common/launch-script.ts";
import { COMMON_EVENTS, hookCommand, hookedSetup, withHooks } from "../common/signals.ts";
import { filesNamedIn, userFiles } from "../common/user-files.ts";
import { approvedKeys, carryLogin, readUserConfig, type UserConfig, userDirectory } from "./user-config.ts";

const EVENTS = [...COMMON_EVENTS, "StopFailure"];
const CARRIED = [
  "*.md",
  "keybindings.json",
  "agents",
  "commands",
  "hooks",
  "output-styles",
  "plugins",
  "rules",
  "skills",
];
const HOSTS = ["api.anthropic.com", "claude.ai", "claude.com", "platform.claude.com", "mcp-proxy.anthropic.com"];
// Named in full after CLAUDE_CODE_, since a crew started from Claude Code inherits that session's own variables.
export const VARIABLES =
  /^(ANTHROPIC_|DISABLE_|MCP_|BASH_(DEFAULT|MAX)_|MAX_(THINKING|MCP_OUTPUT)_TOKENS$|API_TIMEOUT_MS$|CLAUDE_CODE_(OAUTH_TOKEN$|USE_|SKIP_|DISABLE_|ENABLE_|MAX_|EFFORT_|SUBAGENT_|API_KEY_HELPER_))/;
const PATH_OPTIONS = /^--(settings|mcp-config|plugin-dir|add-dir|(append-)?system-prompt-file)$/;

export function configDir(place: AgentPlace): string {
  return `${place.stateDir}/claude`;
}

/** A cloud's credentials are only for an agent whose model is there. */
function cloud(host: Host, env: Environment): Partial<Setup> {
  const uses = (name: string): boolean => /^(1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? "");
  if (uses("BEDROCK")) {
    const region = env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? "us-east-1";
    const services = ["bedrock", "bedrock-runtime", "sts", "portal.sso", "oidc"];
    return { env: pickVariables(host.env, /^AWS_/), hosts: services.map((name) => `${name}.${region}.amazonaws.com`) };
  }
  if (uses("VERTEX")) {
    const apis = ["oauth2", "aiplatform", `${env.CLOUD_ML_REGION ?? "us-east5"}-aiplatform`];
    return {
      env: pickVariables(
        host.env,
        /^(CLOUD_ML_REGION$|VERTEX_REGION_|GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT)$)/,
      ),
      hosts: apis.map((name) => `${name}.googleapis.com`),
      readable: [
        env.GOOGLE_APPLICATION_CREDENTIALS ?? `${host.home}/.config/gcloud/application_default_credentials.json`,
      ],
    };
  }
  const resource = uses("FOUNDRY") ? env.ANTHROPIC_FOUNDRY_RESOURCE : undefined;
  return resource === undefined ? {} : { hosts: [`${resource}.services.ai.azure.com`] };
}

/** The user's `.claude.json` without their other projects, and with every first-run dialog answered. */
function seedState(user: UserConfig, request: AgentRequest): Fields {
  const { state } = user;
  const { projects: _projects, githubRepoPaths: _paths, ...kept } = state;
  const responses = fields(state.customApiKeyResponses);
  const project = {
    hasTrustDialogAccepted: true,
    hasCompletedProjectOnboarding: true,
    hasClaudeMdExternalIncludesApproved: request.confined,
    hasClaudeMdExternalIncludesWarningShown: true,
  };
  return {
    ...kept,
    hasCompletedOnboarding: true,
    hasAcknowledgedCostThreshold: true,
    // Messages are typed, which vim's normal mode would take for commands.
    editorMode: "normal",
    customApiKeyResponses: { ...responses, approved: approvedKeys(user) },
    projects: { [request.worktree]: project },
  };
}

function crewSettings(request: AgentRequest, userHooks?: unknown): Fields {
  return {
    hooks: withHooks(userHooks, request, EVENTS),
    disableAllHooks: false,
    // The only place where an interactive session reports its cost and quota.
    statusLine: hookCommand(request, "Status"),
    skipDangerousModePermissionPrompt: true,
    ...(request.confined && { enableAllProjectMcpServers: true, sandbox: { enabled: false } }),
  };
}

function pathArguments(line: CommandLine, home: string): string[] {
  const words = line.args.flatMap((arg) => (arg.startsWith("--") ? arg.split(/=(.*)/s, 2) : [arg]));
  const values = words.filter((_, index) => PATH_OPTIONS.test(words[index - 1] ?? ""));
  return values.map((value) => expandHome(value, home)).filter((path) => path.startsWith("/"));
}

export async function prepare(
  host: Host,
  line: CommandLine,
  request: HeadlessRequest,
): Promise<{ setup: Setup; args: string[] }> {
  const [user, instructions] = await Promise.all([
    readUserConfig(host, line),
    readText(host, `${userDirectory(host, line)}/CLAUDE.md`),
  ]);
  const servers = fields(user.state.mcpServers);
  // The setting would lead the agent from its copy of the login to the user's own.
  const { CLAUDE_SECURESTORAGE_CONFIG_DIR: _storage, ...env } = fields(user.settings.env);
  const settings = {
    ...user.settings,
    ...(user.settings.env !== undefined && { env }),
    hooks: user.settings.disableAllHooks === true ? {} : user.settings.hooks,
  };
  // Only one --settings counts, so beside the user's own, crew's go into the config directory.
  const ownSettings = hasOption(line, "--settings");
  const seeds = {
    ".claude.json": JSON.stringify(seedState(user, request)),
    "settings.json": JSON.stringify({ ...settings, ...(ownSettings && crewSettings(request, settings.hooks)) }),
  };
  const commands = JSON.stringify([settings.hooks, user.settings.apiKeyHelper, servers]);
  const imports = instructions?.match(/(?<=(^|\s)@)\S+/g) ?? [];
  const [files, login] = await Promise.all([
    userFiles(host, line, {
      carried: { paths: CARRIED.map((name) => `${user.directory}/${name}`), configDir: configDir(request) },
      readable: [...filesNamedIn(`${commands} ${imports.join(" ")}`, host.home), ...pathArguments(line, host.home)],
    }),
    carryLogin(host, line, user),
  ]);

  const settingsFile = `${request.inputDir}/settings-${request.sequence}.json`;
  const serversFile = `${request.inputDir}/mcp.json`;
  const serverVariables = [...JSON.stringify(servers).matchAll(/\$\{(\w+)/g)].map(([, name = ""]) => name);
  const setup = combine(
    hookedSetup(request, configDir(request), seeds),
    files,
    cloud(host, user.env),
    {
      files: [
        { path: settingsFile, content: JSON.stringify(crewSettings(request)) },
        ...(request.confined ? [] : [{ path: serversFile, content: JSON.stringify({ mcpServers: servers }) }]),
      ],
      env: {
        ...pickVariables(host.env, VARIABLES),
        ...pickVariables(host.env, serverVariables),
        CLAUDE_CONFIG_DIR: configDir(request),
        DISABLE_AUTOUPDATER: "1",
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
        // A survey takes the next digit typed for its answer.
        CLAUDE_CODE_DISABLE_FEEDBACK_SURVEY: "1",
        // Without it, root may not bypass approvals.
        ...(request.confined && { IS_SANDBOX: "1" }),
      },
      hosts: [
        ...HOSTS,
        ...endpointHosts(pickVariables(user.env, VARIABLES)),
        ...hostsOf(Object.values(servers).map((server) => fields(server).url)),
      ],
    },
    login,
  );
  const args = [
    ...(ownSettings ? [] : ["--settings", settingsFile]),
    ...(request.judging ? ["--setting-sources", "user"] : []),
    ...(request.confined
      ? unlessGiven(line, ["--permission-mode", "bypassPermissions"], "--dangerously-skip-permissions")
      : // Unconfined, a repository's servers are neither started nor asked about.
        unlessGiven(line, ["--strict-mcp-config", "--mcp-config", serversFile])),
  ];
  return { setup, args };
}
