import { readFileSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { ResolvedConfig } from "../../domain/config.ts";
import type { Environment } from "../../domain/host.ts";
import type { ServiceDefinition } from "../../domain/service.ts";
import { unlessThrown } from "../../os/files.ts";
import { PACKAGE_VARIABLES } from "../../os/package-settings.ts";
import { packageRoot } from "../../os/paths.ts";
import { redactor, secretValues } from "../../os/secrets.ts";
import { CERTIFICATE_VARIABLES, TOOLCHAIN_VARIABLES, TRACKER_SECRETS } from "../../wiring.ts";
import { secretsFile } from "./secrets-file.ts";

const anyOf = (...patterns: string[]): RegExp => new RegExp(`^(${patterns.join("|")})$`);

/** Known to be places and preferences. Only these are written in the service's own file. */
const SETTINGS = anyOf(
  ...[
    "HOME",
    "XDG_(CONFIG|STATE|CACHE|DATA)_HOME",
    "TMUX_TMPDIR",
    "LANG",
    "LANGUAGE",
    "LC_[A-Z]+",
    "TZ",
    "CLEARANCE_\\w+",
  ],
  ...["(HTTPS?|ALL|NO)_PROXY", "(https?|all|no)_proxy", "NPM_CONFIG_(REGISTRY|USERCONFIG)", "GH_(HOST|CONFIG_DIR)"],
  ...["GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)", "GIT_CONFIG_GLOBAL", "EMAIL", "CLAUDE_CONFIG_DIR", "CODEX_HOME"],
  ...[
    "(PYENV|RBENV)_VERSION",
    "RUSTUP_TOOLCHAIN",
    "LOCALE_ARCHIVE",
    "DEVELOPER_DIR",
    "SDKROOT",
    "SSH_AUTH_SOCK",
    "GNUPGHOME",
  ],
  ...CERTIFICATE_VARIABLES,
  ...TOOLCHAIN_VARIABLES,
);

/** Read by crew, gh or an agent, and possibly secret. */
const PRIVATE = anyOf(
  ...PACKAGE_VARIABLES,
  ...[...TRACKER_SECRETS, "(GH|GITHUB)_(ENTERPRISE_)?TOKEN", "GIT_SSH_COMMAND", "SPRITES?_TOKEN"],
  ...["(ANTHROPIC|OPENAI)_\\w+", "CLAUDE_CODE_(OAUTH_TOKEN|USE_\\w+)", "COPILOT_(GITHUB_TOKEN|PROVIDER_\\w+)"],
  "(CODEX|CURSOR|GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI|OPENCODE|OPENROUTER)_API_KEY",
);

/** A cloud's credentials matter only when a model is there. */
const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: /^AWS_/,
  CLAUDE_CODE_USE_VERTEX: /^(CLOUD_ML_|VERTEX_|GOOGLE_)/,
};

/** Links that a version manager makes for one shell, and that go with it. */
const OF_ONE_SHELL = /\/fnm_multishells\//;
const OF_ONE_LOGIN = /^(\/private)?\/(tmp|var\/folders|var\/run\/com\.apple)\b/;

function realPath(path: string): string {
  return unlessThrown(() => realpathSync(path)) ?? path;
}

function lastingPath(path = ""): string[] {
  return path
    .split(":")
    .filter((directory) => isAbsolute(directory) && !directory.endsWith("/node_modules/.bin"))
    .map((directory) => (OF_ONE_SHELL.test(directory) ? realPath(directory) : directory));
}

export interface ServicePlan {
  definition: ServiceDefinition;
  /** What this shell has that crew would use, and that the definition must not hold. */
  secrets: Environment;
  notes: string[];
}

/** A service that works as a watching crew would in this shell. */
export function planService(config: ResolvedConfig, configPath: string): ServicePlan {
  const { env } = process;
  const redact = redactor(secretValues(env, config.remote.secretNames));
  const readByConfig = [...readFileSync(configPath, "utf8").matchAll(/process\.env(?:\.|\[["'])(\w+)/g)];
  const named = [...config.remote.secretNames, ...config.sandbox.env, ...readByConfig.map(([, name]) => name)];
  const patterns = [PRIVATE, SETTINGS, ...Object.entries(CLOUDS).flatMap(([name, each]) => (env[name] ? each : []))];

  const settings: Record<string, string> = {};
  const secrets: Record<string, string> = {};
  const notes: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    if (!value || name === "PATH") continue;
    if (name === "SSH_AUTH_SOCK" && OF_ONE_LOGIN.test(value)) {
      // launchd gives every service the login's own.
      if (process.platform === "darwin") continue;
      notes.push(
        "The service cannot use this login's ssh-agent. If git needs it, use a key file or `gh auth setup-git`.",
      );
    } else if (SETTINGS.test(name) && redact(value) === value && !/proxy=.*@/i.test(`${name}=${value}`)) {
      settings[name] = value;
    } else if (named.includes(name) || patterns.some((pattern) => pattern.test(name))) {
      secrets[name] = value;
    }
  }

  const path = lastingPath(env.PATH);
  // By its name on PATH where it has one: Homebrew's real path is gone after an upgrade.
  const node =
    path.map((each) => join(each, "node")).find((each) => realPath(each) === process.execPath) ?? process.execPath;
  const PATH = [...new Set([...path, dirname(node), "/usr/local/bin", "/usr/bin", "/bin"])].join(":");
  const argv = [node, join(packageRoot(), "bin/crew.js"), "run", "--watch"];
  const places = { PATH, GROUNDCREW_CONFIG: configPath, GROUNDCREW_ENV_FILE: secretsFile() };
  return { definition: { argv, env: { ...places, ...settings } }, secrets, notes };
}
