// The user's settings for package managers. Only those named here enter a sandbox: they hold no login, and name no
// program or cache outside it.

const names = (list: string): string => `(?:${list.trim().split(/\s+/).join("|")})`;

/** Of npm, pnpm, Yarn 1 and node-gyp, as their files spell them. */
const NPM = names(`
  ca strict-ssl always-auth ignore-scripts foreground-scripts legacy-peer-deps strict-peer-deps strict-peer-dependencies
  auto-install-peers dedupe-peer-dependents prefer-dedupe install-strategy install-links legacy-bundling omit include
  optional ignore-optional engine-strict ignore-engines save-exact save-prefix save-workspace-protocol package-lock
  lockfile-version omit-lockfile-registry-resolved replace-registry-host before min(?:imum)?-release-age(?:-exclude)?
  allow-git audit audit-level fund update-notifier prefer-offline prefer-online maxsockets network-concurrency
  network-timeout child-concurrency fetch-(?:retries|timeout|retry-\\w+) node-linker shamefully-hoist hoist
  (?:public-)?hoist-pattern resolution-mode link-workspace-packages enable-pre-post-scripts strict-dep-builds
  ignore-dep-scripts manage-package-manager-versions package-manager-strict verify-store-integrity trust-policy
  nodedir dist-?url build-from-source`);
const YARN = names(`
  npm-registry-server enable-(?:scripts|telemetry|strict-ssl|hardened-mode|immutable-installs) node-linker nm-mode
  default-semver-range-prefix checksum-behavior compression-level http-(?:timeout|retry) network-concurrency
  npm-minimal-age-gate https-ca-file-path unsafe-http-whitelist`);
const PIP = names(`
  (?:extra-)?index-url trusted-host cert timeout default-timeout retries prefer-binary only-binary no-binary pre
  require-virtualenv require-hashes disable-pip-version-check`);
const UV = names(`
  (?:extra-)?index-url default-index index index-strategy native-tls exclude-newer resolution prerelease no-build
  no-binary compile-bytecode python-preference python-downloads python-install-mirror http-timeout
  (?:allow-)?insecure-host concurrent-\\w+`);
const GO = names("GO(?:PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|VCS|FLAGS|TOOLCHAIN|EXPERIMENT) CGO_ENABLED");
const BUN = names(`
  registry url exact optional dev peer frozen-?lockfile ignore-?scripts linker save-?text-?lockfile cafile
  minimum-?release-?age(?:-?excludes)? concurrent-?scripts`);
const CARGO = names(`
  source\\..+\\.(?:replace-with|registry) registries\\..+\\.(?:index|protocol) registry\\.default alias\\..+ resolver\\..+
  net\\.(?:retry|git-fetch-with-cli) http\\.(?:timeout|cainfo|multiplexing|check-revoke) build\\.(?:jobs|incremental)
  profile\\..+`);

const asVariables = (keys: string): string =>
  keys.replace(/\\w|[a-z-]/g, (part) => (part === "-" ? "_" : part.length > 1 ? part : part.toUpperCase()));

export const NPM_KEY = new RegExp(`^${NPM}$`);

/** Patterns for the names of variables. */
export const PACKAGE_VARIABLES = [
  `P?NPM_CONFIG_${asVariables(NPM)}`,
  `p?npm_config_${NPM.replaceAll("-", "_")}`,
  `YARN_(?:REGISTRY|${asVariables(NPM)}|${asVariables(YARN)})`,
  "COREPACK_(?:ENABLE_\\w+|DEFAULT_TO_LATEST|INTEGRITY_KEYS|NPM_REGISTRY|ENV_FILE)",
  "BUN_CONFIG_(?:REGISTRY|MAX_HTTP_REQUESTS)",
  `PIP_${asVariables(PIP)}`,
  `UV_${asVariables(UV)}`,
  GO,
  "CARGO_(?:BUILD_JOBS|INCREMENTAL|NET_(?:RETRY|GIT_FETCH_WITH_CLI)|HTTP_TIMEOUT|PROFILE_\\w+)",
  "CARGO_REGISTRIES_\\w+_(?:INDEX|PROTOCOL)|RUSTFLAGS",
];
const VARIABLE = new RegExp(`^(?:${PACKAGE_VARIABLES.join("|")})$`);

/** Takes the login and the query out of each address in the text. */
function withoutLogins(text: string): string {
  return text.replace(/(:\/\/)[^/\s"']*@/g, "$1").replace(/(:\/\/[^\s"'?,|]*)\?[^\s"',|]*/g, "$1");
}

export function packageVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  // pnpm and Yarn export the settings of the repository that they run in, which are not the user's own.
  const mayBeRepositorys = /^(?!npm\/)./.test(env.npm_config_user_agent ?? "");
  const isOwn = (name: string): boolean => VARIABLE.test(name) && !(mayBeRepositorys && /^p?npm_/.test(name));
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isOwn(name) ? [[name, withoutLogins(value)]] : [])),
  );
}

export interface SettingsFile {
  /** Where the user may keep it. The first that exists counts. */
  paths: string[];
  /** Where the program looks for it under a HOME with no variables set. */
  target: string;
  /** Gives the text that may enter a sandbox. */
  filter(text: string): string;
}

const kebab = (key: string): string =>
  key
    .replace(/(?<=[a-z])[A-Z]/g, "-$&")
    .replaceAll("_", "-")
    .toLowerCase();
const joined = (lines: readonly string[]): string => lines.map((line) => `${withoutLogins(line)}\n`).join("");
const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** For INI and YAML, and files of one setting a line: an indented line belongs to the one above it. */
function byIndent(keys: string, nested?: RegExp): SettingsFile["filter"] {
  const wanted = new RegExp(`^(?:--(?:install\\.)?)?${keys}$`, "i");
  return (text) => {
    let [isKept, isNested, depth] = [false, false, Number.POSITIVE_INFINITY];
    const kept = linesOf(text.replace(/(^|[ \t])[#;].*/gm, "")).filter((line) => {
      const indent = line.search(/\S/);
      if (indent < 0) return false;
      if (/^\[[\w-]+\]\s*$/.test(line)) {
        depth = Number.POSITIVE_INFINITY;
        return true;
      }
      if (indent > depth || line.startsWith("- ")) return isNested ? nested?.test(line) : isKept;
      const key = /^\s*"?([^\s"=]+?)"?(?:\s|=|:(?=\s|$)|$)/.exec(line)?.[1] ?? "";
      depth = indent;
      isNested = nested !== undefined && key === "npmScopes";
      isKept = wanted.test(key) || wanted.test(kebab(key));
      return isKept || isNested;
    });
    return kept.every((line) => line.startsWith("[")) ? "" : joined(kept);
  };
}

const TOML_PIECE = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*|[\s\S]/g;

/** Each header or setting on one line, without comments. */
function tomlStatements(text: string): string[] {
  const statements = [""];
  let depth = 0;
  for (const [piece] of text.matchAll(TOML_PIECE)) {
    depth += Number(piece === "[" || piece === "{") - Number(piece === "]" || piece === "}");
    if (piece === "\n" && depth <= 0) statements.push("");
    else if (!piece.startsWith("#")) statements[statements.length - 1] += /^\s$/.test(piece) ? " " : piece;
  }
  return statements.map((statement) => statement.trim()).filter(Boolean);
}

const LOGIN_IN_TABLE = /,?\s*\b(?:token|username|password)\s*=\s*(?:"(?:[^"\\]|\\.)*"|'[^']*')/g;

/** `keys` are dotted, with their table's name. */
function byTomlKey(keys: string): SettingsFile["filter"] {
  const wanted = new RegExp(`^${keys}$`);
  return (text) => {
    const kept: string[] = [];
    let [table, header] = ["", ""];
    for (const statement of tomlStatements(text)) {
      if (statement.startsWith("[")) {
        [table, header] = [`${statement.replace(/[[\]\s"']/g, "")}.`, statement];
        continue;
      }
      const key = table + (statement.split("=")[0] ?? "").replace(/[\s"']/g, "");
      if (!wanted.test(kebab(key)) || /\.(token|username|password)$/.test(key)) continue;
      kept.push(...(header ? [header] : []), statement.replace(LOGIN_IN_TABLE, "").replace(/\{\s*,/g, "{"));
      header = "";
    }
    return joined(kept);
  };
}

/** A source in a folder is out of a sandbox's sight, so nothing may be replaced with it. */
function cargoFilter(text: string): string {
  const isVendored = /^\s*(directory|local-registry|git)\s*=/m.test(text);
  return byTomlKey(isVendored ? `(?!source\\.)${CARGO}` : CARGO)(text);
}

export function settingsFiles(env: NodeJS.ProcessEnv, home: string): SettingsFile[] {
  const config = env.XDG_CONFIG_HOME || `${home}/.config`;
  const inHome = (target: string, filter: SettingsFile["filter"], ...first: (string | undefined)[]): SettingsFile => {
    const usual = target.startsWith(".config/") ? `${config}/${target.slice(8)}` : `${home}/${target}`;
    return { paths: [...first.flatMap((path) => (path?.startsWith("/") ? [path] : [])), usual], target, filter };
  };
  const cargo = env.CARGO_HOME || `${home}/.cargo`;
  const registry = "(?:@[^:]+:)?registry";
  const uvIndex = "index\\.(?:name|url|default|explicit)";
  return [
    inHome(".config/pnpm/rc", byIndent(`(?:${NPM}(?:\\[\\])?|${registry})`)),
    inHome(".config/pnpm/config.yaml", byIndent(NPM)),
    inHome(".yarnrc", byIndent(`(?:${NPM}|${registry}|cafile)`)),
    inHome(".yarnrc.yml", byIndent(YARN, /^\s+(?!npm[A-Z])\S+:\s*$|^\s+npmRegistryServer:/)),
    inHome(".bunfig.toml", byTomlKey(`install\\.(?:${BUN}|registry\\.url|scopes\\..+)`), `${config}/.bunfig.toml`),
    inHome(".pip/pip.conf", byIndent(PIP)),
    inHome(".config/pip/pip.conf", byIndent(PIP), env.PIP_CONFIG_FILE),
    inHome(".config/uv/uv.toml", byTomlKey(`(?:(?:pip\\.)?${UV}|${uvIndex})`), env.UV_CONFIG_FILE),
    inHome(".config/go/env", byIndent(GO), env.GOENV),
    inHome(".cargo/config.toml", cargoFilter, `${cargo}/config`, `${cargo}/config.toml`),
  ];
}

/** The registries and mirrors that filtered settings name. */
export function addressesIn(texts: readonly string[]): URL[] {
  const found = texts.flatMap((text) => text.match(/https?:\/\/[^\s"',|]+/g) ?? []);
  return found.filter((address) => URL.canParse(address)).map((address) => new URL(address));
}

/** The certificate files that they name. */
export function certificatesIn(texts: readonly string[]): string[] {
  const setting = /^\s*(?:cert|cainfo|cafile|httpsCaFilePath)[\s:=]+["']?(\/[^"'\n]*[^\s"'])/gm;
  return texts.flatMap((text) => [...text.matchAll(setting)].map(([, path = ""]) => path));
}
