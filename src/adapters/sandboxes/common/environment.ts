import type { Environment, HostFacts } from "../../../domain/host.ts";
import type { NetworkGrant } from "../../../domain/sandbox.ts";
import { registryVariable } from "../../../os/npmrc.ts";
import { packageVariables } from "../../../os/package-settings.ts";

/** Each names a file or directory of certificates. */
export const CERTIFICATE_VARIABLES = [
  ...["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"],
  ...["GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE", "NPM_CONFIG_CAFILE", "npm_config_cafile"],
];

/** Each names a directory that holds a toolchain and no login. */
export const TOOLCHAIN_VARIABLES = [
  ...["NVM_DIR", "FNM_DIR", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "PYENV_ROOT", "RBENV_ROOT"],
  ...["RUSTUP_HOME", "GOROOT", "JAVA_HOME", "DOTNET_ROOT", "PLAYWRIGHT_BROWSERS_PATH"],
];

const CARRIED = new Set([
  ...["PATH", "LANG", "LANGUAGE", "TZ", "COLORTERM", "NO_COLOR", "LOCALE_ARCHIVE", "DEVELOPER_DIR", "SDKROOT"],
  ...["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL"],
  ...["LC_ALL", "LC_CTYPE", "LC_COLLATE", "LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME"],
  ...["PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN"],
  ...CERTIFICATE_VARIABLES,
  ...TOOLCHAIN_VARIABLES,
]);

/** What any toolchain needs, and the host's variables called `names`. */
export function baseEnvironment(host: HostFacts, names: readonly string[]): Environment {
  const carried = Object.entries(host.env).filter(([name]) => CARRIED.has(name) || names.includes(name));
  const registry = registryVariable(host.env);
  return {
    PATH: "/usr/local/bin:/usr/bin:/bin",
    HOME: host.home,
    USER: host.user,
    LOGNAME: host.user,
    ...(registry !== undefined && !/\/\/[^/]*@/.test(registry) && { npm_config_registry: registry }),
    ...packageVariables(host.env),
    ...Object.fromEntries(carried),
  };
}

export function proxyEnvironment(network: NetworkGrant | undefined): Environment {
  if (network === undefined) return {};
  const proxy = `http://127.0.0.1:${network.proxyPort}`;
  const variables = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, ALL_PROXY: proxy, NO_PROXY: "localhost,127.0.0.1,::1" };
  return {
    ...variables,
    ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [name.toLowerCase(), value])),
    // Node's own fetch and Yarn 2 and later ignore the usual variables otherwise.
    NODE_USE_ENV_PROXY: "1",
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
  };
}

/**
 * A preload for Node 22, which warns in every process that `NODE_USE_ENV_PROXY` is experimental. `--disable-warning`
 * in its place would keep a repository's older Node from starting.
 *
 * Node 22.24, 24.24 and 26.15 also hang up if bytes are waiting on a request's socket. In the tunnels that pnpm and
 * Yarn open through the proxy, those can be a near registry's TLS handshake, so such a socket is spared that check.
 */
export const QUIET_NODE = `const { emit } = process;
process.emit = function (name, warning) {
  return name === "warning" && warning && warning.code === "UNDICI-EHPA" ? false : emit.apply(this, arguments);
};
try {
  const agents = require("_http_agent");
  const { hasPendingRead } = agents;
  if (hasPendingRead) agents.hasPendingRead = (socket) => !socket.secureConnecting && hasPendingRead(socket);
} catch (_) {}
`;

/** What a confined command needs besides its proxy. `preload` is where it finds `QUIET_NODE`. */
export function confinedEnvironment({ NODE_OPTIONS }: Environment, preload: string): Environment {
  return {
    NODE_OPTIONS: [`--require ${JSON.stringify(preload)}`, NODE_OPTIONS].filter(Boolean).join(" "),
    // Chromium cannot start its own sandbox inside this one. Playwright leaves that off by itself.
    PUPPETEER_DANGEROUS_NO_SANDBOX: "true",
  };
}
