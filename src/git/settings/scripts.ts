import type { GateName } from "./files.ts";

/** Each is tried on one command of a script. Such a command rewrites what it should check, never ends, or publishes. */
const NOT_A_CHECK = [
  / --(?:fix|write|apply|in-place|update-?snapshots?|watch(?:All)?|serve|ui|open)(?![\w-]|[= ]false)/i,
  / --(?:fix-only|apply-unsafe|watch-\w+)\b/,
  /\b(?:prettier|tsc|vue-tsc|tsgo|rollup|webpack|babel|vite|vitest|mocha|ava|gofmt|gofumpt|goimports|shfmt)\b.* -[a-z]?w\b/,
  /\b(?:jest|vitest|ava)\b.* -u\b|\b(?:clang-format|autopep8|yapf)\S*(?: .*)? -i\b/,
  /\b(?:black|isort|ruff format|cargo fmt|deno fmt|dprint fmt|go fmt|oxfmt) (?!.*--(?:check|diff))/,
  /(?:^| )(?:nodemon|tsc-watch|onchange|chokidar|watchexec|entr|serve|http-server|live-server|webpack-dev-server) /,
  /\b(?:vite|vitest|next|nuxt|nuxi|astro|parcel|cypress|storybook|cargo|turbo|turbo run) (?:dev|start|watch|preview|open) /,
  /(?:^| )vite $|\bng test (?!.*--(?:no-watch|watch[= ]false))|\bkarma start (?!.*--single-run)|\bhttp\.server\b/,
  /\b(?:git (?:add|commit|push)|(?:npm|pnpm|yarn|cargo|changeset) publish|sudo) /,
];
const MAX_COMMAND_LENGTH = 2000;

export function isCheck(script: string): boolean {
  const commands = script.split(/&&|[;|\n]/).map((text) => text.replace(/["'\s]+/g, " ").trim());
  return !commands.some((text) => NOT_A_CHECK.some((form) => form.test(`${text.slice(0, MAX_COMMAND_LENGTH)} `)));
}

function spellings(...words: string[]): string[] {
  return words.flatMap((word) =>
    [":", "-", "_", ""].flatMap((joint) => [`${word}${joint}check`, `check${joint}${word}`]),
  );
}

/** What projects call each gate's script or target, best first. */
export const SCRIPT_NAMES: Record<GateName, string[]> = {
  format: [...spellings("format", "fmt", "prettier", "formatting"), "format:ci", "format", "fmt", "prettier"],
  build: ["build", "compile"],
  lint: ["lint", ...spellings("lint"), "lint:ci", "test:lint", "eslint"],
  typecheck: [
    ...spellings("type", "types", "ts", "tsc"),
    "test:types",
    "test:type",
    "lint:types",
    "typechecking",
    "tsc",
  ],
  test: ["test", "test:ci", "test:run", "test:unit", "test-unit", "tests", "unit"],
};

/** A formatter that is not asked to check rewrites files, or passes whatever they hold. */
export function fitsGate(gate: GateName, name: string, script: string): boolean {
  if (script.trim() === "" || /no test specified/.test(script) || !isCheck(script)) return false;
  return gate !== "format" || /check|:ci/.test(name) || / (?:--check|--list-different|--dry-run|-[cl])\b/.test(script);
}

/** The text of a script and of all that it leads to, each once. */
export function withCalled(
  name: string,
  read: (name: string) => { text: string; calls: string[] } | undefined,
): string {
  const names = new Set([name]);
  const texts: string[] = [];
  for (const each of names) {
    const { text = "", calls = [] } = read(each) ?? {};
    texts.push(text);
    for (const called of calls) names.add(called);
  }
  return texts.join("\n");
}
