const FETCHES_ONLY =
  /^(YARN_\w+=\w+ )?(corepack )?(npm (ci|install|i)|(pnpm|bun) (install|i)|yarn( install)?|cargo fetch|go mod download)( --[\w=-]+)*$/;
const REPEATABLE =
  /\b(npm ci|(npm|pnpm|yarn|bun|pip3?|poetry|bundle|composer) install|(uv|pdm|pipenv) sync|mix deps\.get)\b/;

/**
 * `fetching` only puts in place what manifests and lockfiles name. `repeatable` may read the repository's code, but
 * runs a manager that brings an earlier result up to date. Of any `other`, nothing is known.
 */
export function installKind(command: string): "fetching" | "repeatable" | "other" {
  if (command.split("&&").every((part) => FETCHES_ONLY.test(part.trim()))) return "fetching";
  return REPEATABLE.test(command) ? "repeatable" : "other";
}

/** Yarn 1 runs no script of a workspace's packages while this file says that all is up to date. */
const WAKE_YARN = `! grep -qs '"workspaces"' package.json || rm -f node_modules/.yarn-integrity; `;

/** The command to run over its own earlier result. `npm ci` would begin by deleting that. */
export function repeatedInstall(command: string): string {
  const again = command.replace(
    /(^|&&|;|\n)(\s*)npm ci(?=\s|;|$)/g,
    "$1$2npm install --no-save --no-audit --prefer-offline",
  );
  return /\byarn\b/.test(command) ? WAKE_YARN + again : again;
}

/** What fills the build cache after this install. Go's is keyed by content, so the base's is right for any commit. */
export function warmUpAfter(command: string): string | undefined {
  return command.includes("go mod download") ? "go list -e -export -deps -test ./..." : undefined;
}

/** What brings the install of an earlier lockfile to the present one, and fails where the command itself would. */
export function updatingInstall(command: string): string | undefined {
  if (/^npm ci( --[\w=-]+)*$/.test(command))
    return `${command} --dry-run >/dev/null 2>&1 && ${repeatedInstall(command)}`;
  return /^pnpm install( --[\w=-]+)*$/.test(command) && command.includes("--frozen-lockfile") ? command : undefined;
}
