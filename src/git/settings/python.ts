import { quote } from "../../os/shell.ts";
import { type Ecosystem, type Files, inTurn, present, textOf } from "./files.ts";

export const PYTHON_LOCKFILES = {
  "uv.lock": "uv",
  "poetry.lock": "poetry",
  "pdm.lock": "pdm",
  "Pipfile.lock": "pipenv",
};
const REQUIREMENTS = ["", "-dev", "_dev", "-test", "_test"].map((end) => `requirements${end}.txt`);
const REQUIREMENT_FILES = [...REQUIREMENTS, "dev-requirements.txt", "test-requirements.txt"];
export const PYTHON_FILES = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "tox.ini",
  "pytest.ini",
  "Pipfile",
  ...REQUIREMENT_FILES,
];

/** Those who use the standard library's runner need name none, so these are the signs that there are tests. */
export const PYTHON_TEST_FILES = ["tests", "test"].flatMap((name) => [
  `${name}.py`,
  `${name}/__init__.py`,
  `${name}/conftest.py`,
]);

/** With a lockfile, and without. */
const INSTALLS: Record<string, [string, string]> = {
  uv: ["uv sync --frozen", "uv sync"],
  poetry: ["poetry install --no-interaction", "poetry install --no-interaction"],
  pdm: ["pdm sync", "pdm install"],
  pipenv: ["pipenv sync --dev", "pipenv install --dev --skip-lock"],
};

/** The lists in a section of pyproject.toml that hold what checks need. */
function listsForChecks(project: string, section: string): string[] {
  const body = project.split(`[${section}]\n`)[1]?.split(/^\[/m)[0] ?? "";
  return [...body.matchAll(/^(dev|tests?|testing|lint|linting|typing) *=/gm)].map(([, name = ""]) => name);
}

function withPip(files: Files, project: string, tools: readonly string[]): string | undefined {
  const extras = listsForChecks(project, "project.optional-dependencies");
  const groups = listsForChecks(project, "dependency-groups").map((name) => `--group ${name}`);
  const isPackage = files.has("setup.py") || /^\[(?:project|build-system)\]/m.test(project);
  const wanted = [
    ...(isPackage ? [`-e ${quote(extras.length > 0 ? `.[${extras.join(",")}]` : ".")}`] : []),
    ...REQUIREMENT_FILES.filter((name) => files.has(name)).map((name) => `-r ${name}`),
    ...groups,
    ...tools,
  ];
  if (wanted.length === 0) return undefined;
  // pip has known groups since 25.1.
  const newPip = groups.length > 0 && ".venv/bin/pip install 'pip>=25.1'";
  return inTurn(["python3 -m venv .venv", newPip, `.venv/bin/pip install ${wanted.join(" ")}`]);
}

export function detectPython(files: Files): Ecosystem {
  const project = textOf(files, "pyproject.toml");
  const all = PYTHON_FILES.map((name) => textOf(files, name)).join("\n");
  // A tool counts when it has a section or is a dependency.
  const isNamed = (name: string): boolean =>
    new RegExp(
      `^\\[(?:tool[.:])?${name}[.\\]]|^[ \\t]*${name} *(?:[=<>~![;]|$)|^[^#\\n]*["']${name}["'\\[<>=~! ]`,
      "m",
    ).test(all);
  const hasTests =
    PYTHON_FILES.some((name) => files.has(name)) &&
    (PYTHON_TEST_FILES.some((name) => files.has(name)) || /^[^#\n]*\b(?:unittest|pytest)\b/m.test(all));
  const [lint, typecheck] = [
    ["ruff", "flake8"],
    ["mypy", "pyright"],
  ].map((names) => names.find(isNamed));
  // pytest runs unittest's tests too, and fails if it finds none, which unittest does only since Python 3.12.
  const test = hasTests ? "pytest" : undefined;
  const [locked] = present(files, PYTHON_LOCKFILES);
  const manager =
    locked ?? /^\[tool\.(uv|poetry|pdm)[.\]]/m.exec(project)?.[1] ?? (files.has("Pipfile") ? "pipenv" : undefined);
  // Left to itself, uv installs the group `dev` and no more.
  const more = [
    ...listsForChecks(project, "project.optional-dependencies").map((name) => ` --extra ${name}`),
    ...listsForChecks(project, "dependency-groups").flatMap((name) => (name === "dev" ? [] : ` --group ${name}`)),
  ];
  // With `files` in its config, mypy knows what to check.
  const knowsFiles = /^\[(?:tool\.)?mypy\]\n(?:[^[\n].*\n|\n)*?files *=/m.test(all);
  const typeArguments = { mypy: knowsFiles ? "" : " .", pyright: manager ? "" : " --pythonpath .venv/bin/python" };
  const run = (command: string | undefined, args = ""): string | undefined =>
    command && `${manager ? `${manager} run ` : ".venv/bin/"}${command}${args}`;
  // pip installs pytest for the project, and uv lends it. The other managers have only what the project lists.
  const unlisted = manager === "uv" ? "--with pytest python -m pytest" : "python -m unittest";
  // As a module, it finds code that is not installed as a package.
  const runner = !manager ? "python -m pytest" : isNamed("pytest") ? "pytest" : unlisted;
  return {
    install: manager
      ? `${INSTALLS[manager]?.[locked ? 0 : 1]}${manager === "uv" ? more.join("") : ""}`
      : withPip(
          files,
          project,
          [lint, typecheck, test].filter((tool) => tool !== undefined),
        ),
    gates: {
      lint: run(lint, lint === "ruff" ? " check ." : manager ? "" : " --extend-exclude .venv"),
      typecheck: run(typecheck, typecheck === "mypy" ? typeArguments.mypy : typeArguments.pyright),
      test: run(test && runner),
    },
  };
}
