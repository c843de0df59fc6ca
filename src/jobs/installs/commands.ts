const FETCHES_ONLY =
  /^(corepack )?(npm (ci|install|i)|(pnpm|bun) (install|i)|yarn( install)?|cargo fetch|go mod download)( --[\w=-]+)*$/;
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

/** The command to run over its own earlier result. `npm ci` would begin by deleting that. */
export function repeatedInstall(command: string): string {
  return command.replace(/(^|&&|;|\n)(\s*)npm ci(?=\s|;|$)/g, "$1$2npm install --no-save --no-audit --prefer-offline");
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
