import { dirname, resolve } from "node:path/posix";
import type { SandboxPolicy } from "../../../domain/sandbox.ts";
import { isWithin } from "../common/access.ts";

/** A rule that names an operation beats one with a wildcard, wherever it stands. */
const READ = "file-read-data file-read-metadata file-read*";

/** Under HOME. Safehouse grants these by default, and they hold logins. */
const LOGINS = [
  ...[".config/gh", ".config/glab-cli", ".npmrc", ".git-credentials", ".cargo/credentials.toml", "Library/Keychains"],
  ...[".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".gemini/.env"],
  ...[".gemini/antigravity-cli/antigravity-oauth-token", ".copilot/config.json", ".local/share/opencode/auth.json"],
  ...[".config/cursor/auth.json", ".cursor/auth.json"],
];

/** Under HOME. Safehouse lets agents write these, and they name commands that an unconfined agent would run later. */
const AGENT_SETTINGS = [
  ...[".claude", ".claude.json", ".codex", ".gemini/settings.json", ".gemini/google_accounts.json", ".copilot"],
  ...[".config/opencode", ".cursor/mcp.json", ".cursor/hooks.json"],
  // The vendor's CLI is run outside the sandbox to refresh a login.
  ...[".local/bin/claude", ".local/share/claude"],
];

/** Under HOME. What is in these goes into the user's own installs and builds. A run has caches of its own. */
const CACHES = [
  ...[
    ".npm",
    ".pnpm-store",
    "Library/pnpm",
    ".yarn/berry",
    ".bun/install/cache",
    ".cargo/registry",
    ".cargo/git",
    "go/pkg/mod",
  ],
  ...["node", "pnpm", "yarn", "uv", "pip", "go-build", "puppeteer"].map((name) => `.cache/${name}`),
  ...["node", "pnpm", "Yarn", "uv", "pip", "go-build", "Cypress"].map((name) => `Library/Caches/${name}`),
];

function ancestors(path: string): string[] {
  return path === dirname(path) ? [] : [dirname(path), ...ancestors(dirname(path))];
}

/** Safehouse lets the directories above a granted path be listed, which Bun needs. A later `deny` would undo that. */
function listAncestors(granted: readonly string[], denied: readonly string[]): string[] {
  return [...new Set(granted.flatMap(ancestors))]
    .filter((path) => denied.some((directory) => isWithin(path, directory)))
    .map((path) => `(allow ${READ} (literal ${pathText(path)}))`);
}

/** Renaming a directory would take the files in it out from under their rules. */
function pinDirectories(paths: readonly string[], home: string): string[] {
  const above = [...new Set(paths.flatMap(ancestors))].filter((path) => path.length > home.length);
  return above.map((path) => `(deny file-write-unlink (literal ${pathText(path)}))`);
}

function pathText(path: string): string {
  // Rules are matched against resolved paths, and these three are links on macOS.
  const real = resolve(path).replace(/^\/(tmp|var|etc)(?=\/|$)/, "/private/$1");
  return `"${real.replace(/["\\]/g, "\\$&")}"`;
}

/** The ports on the loopback that a command may reach, whoever listens there. */
export function openPorts({ network }: SandboxPolicy, loopbackPorts: readonly number[]): number[] {
  const block = Array.from({ length: network?.ports?.count ?? 0 }, (_, index) => (network?.ports?.first ?? 0) + index);
  return network ? [network.proxyPort, ...block, ...loopbackPorts, ...(network.servicePorts ?? [])] : [];
}

/** Rules that follow Safehouse's own. The last rule that matches decides, so deeper paths come later. */
export function appendedProfile(
  policy: SandboxPolicy,
  { home, hidden, loopbackPorts }: { home: string; hidden: readonly string[]; loopbackPorts: readonly number[] },
): string {
  const rule = (text: string, paths: readonly string[]): { path: string; text: string }[] =>
    paths.map((path) => ({ path, text: `(${text} (subpath ${pathText(path)}))` }));
  const inHome = (paths: string[]): string[] => paths.map((path) => `${home}/${path}`);
  const closed = hidden.filter((path) => path !== home);
  const files = [
    // Metadata stays readable, since resolving a path below needs it.
    ...rule("deny file-read-data file-write*", closed),
    // These must not even be seen: Yarn 1 stops at an .npmrc that is there and cannot be read.
    ...rule(`deny ${READ} file-write*`, inHome(LOGINS)),
    ...rule("deny file-write*", inHome([...AGENT_SETTINGS, ...CACHES])),
    ...rule(`allow ${READ}`, policy.readable),
    ...rule("deny file-write*", policy.readable),
    ...rule(`allow ${READ} file-write*`, policy.writable),
    ...rule("deny file-write*", policy.protected),
  ].sort((one, other) => one.path.length - other.path.length);

  return [
    ...files.map(({ text }) => text),
    ...listAncestors([...policy.readable, ...policy.writable], [...closed, ...inHome(LOGINS)]),
    ...pinDirectories(inHome(LOGINS), resolve(home)),
    "(deny network-outbound)",
    ...openPorts(policy, loopbackPorts).map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    "",
  ].join("\n");
}
