import type { RepositorySettings } from "../../domain/worktree.ts";
import { unlessThrown } from "../../os/files.ts";
import { decodeText } from "../../os/text.ts";

/** Top-level files by name. Only those in DETECTED_BY_CONTENT need their text. */
type Files = ReadonlyMap<string, string>;

const GATE_NAMES = ["lint", "typecheck", "test", "build"] as const;
type Gates = Partial<Record<(typeof GATE_NAMES)[number], string>>;

const NODE_LOCKFILES = {
  "pnpm-lock.yaml": "pnpm",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "yarn.lock": "yarn",
  "package-lock.json": "npm",
  "npm-shrinkwrap.json": "npm",
};
const PYTHON_LOCKFILES = {
  "uv.lock": { install: "uv sync --frozen", run: "uv run " },
  "poetry.lock": { install: "poetry install --no-interaction", run: "poetry run " },
  "pdm.lock": { install: "pdm sync", run: "pdm run " },
  "Pipfile.lock": { install: "pipenv sync --dev", run: "pipenv run " },
};
const OTHER_LOCKFILES = {
  "Cargo.lock": "cargo fetch --locked",
  "go.sum": "go mod download",
  "Gemfile.lock": "bundle install",
  "composer.lock": "composer install --no-interaction",
  "mix.lock": "mix deps.get",
};
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

export const DETECTED_BY_CONTENT = ["package.json", "pyproject.toml", ...MAKEFILES];
export const DETECTED_BY_NAME = [
  ...Object.keys({ ...NODE_LOCKFILES, ...PYTHON_LOCKFILES, ...OTHER_LOCKFILES }),
  ".yarnrc.yml",
  "Cargo.toml",
  "go.mod",
];

/** Whether a change to this file, in any folder, can give an install something new to do. */
export function isInstallInput(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return name === "package.json" || name === "pyproject.toml" || DETECTED_BY_NAME.includes(name);
}

interface Ecosystem {
  install?: string;
  gates: Gates;
}

function present<Value>(files: Files, table: Record<string, Value>): Value[] {
  return Object.entries(table).flatMap(([name, value]) => (files.has(name) ? [value] : []));
}

function textOf(files: Files, name: string): string {
  return decodeText(Buffer.from(files.get(name) ?? ""));
}

function readManifest(files: Files): { packageManager?: unknown; scripts?: Record<string, unknown> } {
  // Mending a broken one may be the very ticket, and the package manager reports it better.
  return unlessThrown(() => JSON.parse(textOf(files, "package.json"))) ?? {};
}

function detectNode(files: Files): Ecosystem {
  const { packageManager, scripts } = readManifest(files);
  const [, declared, major] =
    /^(npm|pnpm|yarn|bun)@(\d+)/.exec(typeof packageManager === "string" ? packageManager : "") ?? [];
  const locked = present(files, NODE_LOCKFILES);
  const manager = declared ?? locked[0] ?? "npm";
  const isBerry = manager === "yarn" && (declared ? major !== "1" : files.has(".yarnrc.yml"));
  const install = manager === "npm" ? "npm ci" : `${manager} install ${isBerry ? "--immutable" : "--frozen-lockfile"}`;
  const script = (...names: string[]): string | undefined => {
    const found = names.find((name) => {
      const text = scripts?.[name];
      return typeof text === "string" && text.trim() !== "" && !text.includes("no test specified");
    });
    return found && `${manager} run ${found}`;
  };
  return {
    install: locked.includes(manager) ? install : undefined,
    gates: {
      lint: script("lint"),
      typecheck: script("typecheck", "type-check", "check-types", "check:types"),
      test: script("test"),
      build: script("build"),
    },
  };
}

function detectPython(files: Files): Ecosystem {
  const [manager] = present(files, PYTHON_LOCKFILES);
  const project = textOf(files, "pyproject.toml");
  // A tool counts when it has a section or is a dependency.
  const tool = (name: string, args = ""): string | undefined =>
    new RegExp(`^\\[tool\\.${name}[.\\]]|^${name} *=|^[^#\\n]*["']${name}["'\\[<>=~! ]`, "m").test(project)
      ? `${manager?.run ?? ""}${name}${args}`
      : undefined;
  return {
    install: manager?.install,
    gates: {
      lint: tool("ruff", " check .") ?? tool("flake8"),
      typecheck: tool("mypy", " .") ?? tool("pyright"),
      test: tool("pytest"),
    },
  };
}

function detectCompiled(files: Files): Gates[] {
  return present<Gates>(files, {
    "Cargo.toml": { lint: "cargo clippy --all-targets", test: "cargo test", build: "cargo build" },
    "go.mod": { lint: "go vet ./...", test: "go test ./...", build: "go build ./..." },
  });
}

function makeTargets(files: Files): Set<string> {
  const makefile = textOf(files, MAKEFILES.find((name) => files.has(name)) ?? "");
  return new Set([...makefile.matchAll(/^(\w[\w ./-]*)::?(?![:=])/gm)].flatMap(([, names = ""]) => names.split(" ")));
}

function inTurn(commands: (string | undefined)[]): string | undefined {
  return commands.filter(Boolean).join(" && ") || undefined;
}

/** What a repository's top-level files suggest. Several languages are installed and checked in turn. */
export function detectSettings(files: Files): RepositorySettings {
  const ecosystems = [detectNode(files), detectPython(files)];
  const found = [...ecosystems.map(({ gates }) => gates), ...detectCompiled(files)];
  const targets = makeTargets(files);
  const gates = GATE_NAMES.flatMap((name) => {
    // A Makefile's target is how the project itself runs that check.
    const command = targets.has(name) ? `make ${name}` : inTurn(found.map((each) => each[name]));
    return command === undefined ? [] : [[name, command]];
  });
  return {
    install: inTurn([...ecosystems.map(({ install }) => install), ...present(files, OTHER_LOCKFILES)]),
    copy: [],
    gates: Object.fromEntries(gates),
  };
}
