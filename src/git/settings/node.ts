import { unlessThrown } from "../../os/files.ts";
import { quote } from "../../os/shell.ts";
import { type Ecosystem, eachGate, type Files, type GateName, inTurn, present, textOf } from "./files.ts";
import { fitsGate, SCRIPT_NAMES, withCalled } from "./scripts.ts";

export const NODE_LOCKFILES = {
  "pnpm-lock.yaml": "pnpm",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "yarn.lock": "yarn",
  "package-lock.json": "npm",
  "npm-shrinkwrap.json": "npm",
};
export const NODE_SETTINGS = { "pnpm-workspace.yaml": "pnpm", ".yarnrc.yml": "yarn", "bunfig.toml": "bun" };

/** With a lockfile, and without. The latter write none, where the manager can do without. */
const INSTALLS: Record<string, [string, string]> = {
  npm: ["npm ci", "npm install --no-package-lock"],
  pnpm: ["pnpm install --frozen-lockfile", "pnpm install --no-lockfile"],
  yarn: ["yarn install --frozen-lockfile", "yarn install --no-lockfile"],
  berry: ["yarn install --immutable", "yarn install --no-immutable"],
  bun: ["bun install --frozen-lockfile", "bun install --no-save"],
};

/** Names that say little, and count only for what their text shows. */
const VAGUE_NAMES = ["check", "types"];
const SHOWN_BY: Partial<Record<GateName, RegExp>> = {
  lint: /\b(?:eslint|oxlint|biome (?:check|ci|lint))\b/,
  typecheck: /\b(?:tsc|tsgo|svelte-check|astro check)\b/,
};
const RUNS_SCRIPTS = /\b(?:npm|pnpm|yarn|bun|nr|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna|--run)\b(.*)/;

interface Package {
  folder: string;
  name: unknown;
  scripts: Map<string, string>;
  needs: string[];
}

export function readManifest(files: Files, path = "package.json"): Record<string, unknown> {
  // Mending a broken one may be the very ticket, and the package manager reports it better.
  return Object(unlessThrown(() => JSON.parse(textOf(files, path))));
}

function readPackage(files: Files, path: string): Package {
  const { name, scripts, dependencies, devDependencies } = readManifest(files, path);
  const texts = Object.entries(Object(scripts)).filter((each): each is [string, string] => typeof each[1] === "string");
  const needs = Object.keys({ ...Object(dependencies), ...Object(devDependencies) });
  return { folder: path.replace(/\/?package\.json$/, ""), name, scripts: new Map(texts), needs };
}

/** The scripts that a script's text names, as in `npm run a`, `run-s "a:*"` or `concurrently npm:a`. */
function namedIn(text: string, names: readonly string[]): string[] {
  const words = text.split(/&&|[;|]/).flatMap((command) => RUNS_SCRIPTS.exec(command)?.[1]?.split(/[\s"']+/) ?? []);
  return words.flatMap((typed) => {
    const word = typed.replace(/^(?:npm|pnpm|yarn|bun)?:|^\/\^?|[$/]+$/g, "");
    const [start = "", ...rest] = word.split(/\.?\*/);
    if (rest.length === 0) return names.includes(word) ? word : [];
    // One star stops at a colon.
    const depth = rest.length > 1 ? Number.POSITIVE_INFINITY : word.split(":").length;
    return names.filter((name) => start !== "" && name.startsWith(start) && name.split(":").length <= depth);
  });
}

/** A script at the top of a monorepo may run its packages' scripts of any name that it mentions. */
function wholeScript(own: Package, name: string, members: readonly Package[]): string {
  const names = [...own.scripts.keys()];
  const text = withCalled(name, (each) => {
    const script = own.scripts.get(each);
    return script === undefined
      ? undefined
      : { text: script, calls: [`pre${each}`, `post${each}`, ...namedIn(script, names)] };
  });
  if (!/\b(?:turbo|nx|lerna|workspaces?)\b| (?:-r|--recursive|-ws?|--filter|-F)\b/.test(text)) return text;
  const called = members.flatMap((member) =>
    [...new Set(namedIn(text.replaceAll("\n", ";"), [...member.scripts.keys()]))].map((each) =>
      wholeScript(member, each, []),
    ),
  );
  return [text, ...called].join("\n");
}

/** The scripts that make up a package's gate: the best of the usual names, or else every part of a lint. */
function scriptsFor(gate: GateName, own: Package, members: readonly Package[] = []): string[] {
  const fits = (name: string): boolean =>
    own.scripts.has(name) && fitsGate(gate, name, wholeScript(own, name, members));
  const best =
    SCRIPT_NAMES[gate].find(fits) ??
    VAGUE_NAMES.find((name) => SHOWN_BY[gate]?.test(own.scripts.get(name) ?? "") && fits(name));
  if (best !== undefined) return [best];
  return gate === "lint"
    ? [...own.scripts.keys()].filter((name) => /^lint:(?!.*(?:fix|staged|types))/.test(name) && fits(name))
    : [];
}

function dependenciesFirst(members: readonly Package[]): Package[] {
  const byName = new Map(members.map((member) => [member.name, member]));
  const seen = new Set<Package>();
  const visit = (member: Package | undefined): Package[] => {
    if (member === undefined || seen.has(member)) return [];
    seen.add(member);
    return [...member.needs.flatMap((name) => visit(byName.get(name))), member];
  };
  return members.flatMap(visit);
}

/** For a gate that the top of a monorepo lacks. The manager's own loop also takes in a package that an agent adds. */
function inMembers(gate: GateName, manager: string, members: readonly Package[]): string | undefined {
  const runs = dependenciesFirst(members).flatMap((member) =>
    scriptsFor(gate, member).map((name) => ({ member, name })),
  );
  const [first] = runs;
  if (first === undefined) return undefined;
  const isUniform =
    runs.every(({ name }) => name === first.name) &&
    runs.length === members.filter(({ scripts }) => scripts.has(first.name)).length;
  if (isUniform && manager === "pnpm") return `pnpm -r run ${quote(first.name)}`;
  // npm goes by the order in which workspaces are listed, which a build cannot.
  if (isUniform && manager === "npm" && gate !== "build")
    return `npm run ${quote(first.name)} --workspaces --if-present`;
  return inTurn(runs.map(({ member, name }) => `(cd ${quote(`./${member.folder}`)} && ${manager} run ${quote(name)})`));
}

export function detectNode(files: Files): Ecosystem {
  const locked = present(files, NODE_LOCKFILES);
  if (!files.has("package.json") && locked.length === 0) return { gates: {} };
  const [, declared, major] = /^(npm|pnpm|yarn|bun)@\^?(\d+)/.exec(String(readManifest(files).packageManager)) ?? [];
  const manager = declared ?? locked[0] ?? present(files, NODE_SETTINGS)[0] ?? "npm";
  const isBerry = manager === "yarn" && (declared ? major !== "1" : files.has(".yarnrc.yml"));
  const top = readPackage(files, "package.json");
  const members = [...files.keys()]
    .filter((path) => path.endsWith("/package.json"))
    .map((path) => readPackage(files, path));
  const chosen = new Set<string>();
  const install = INSTALLS[isBerry ? "berry" : manager]?.[locked.includes(manager) ? 0 : 1];
  // Plug'n'Play loads packages from the cache, and a sandbox's is out of the sight of a person in the worktree.
  const isPlugged = isBerry && !/^nodeLinker:\s*["']?(?:node-modules|pnpm)/m.test(textOf(files, ".yarnrc.yml"));
  return {
    install: isPlugged ? `YARN_ENABLE_GLOBAL_CACHE=false ${install}` : install,
    gates: eachGate((gate) => {
      const names = scriptsFor(gate, top, members);
      if (names.length === 0) return inMembers(gate, manager, members);
      // One script may be both the lint and the type check.
      return inTurn(names.map((name) => !chosen.has(name) && chosen.add(name) && `${manager} run ${quote(name)}`));
    }),
  };
}
