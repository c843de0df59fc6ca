import fc from "fast-check";
import { expect, test } from "vitest";
import { DETECTED_BY_CONTENT, detectSettings } from "../../src/git/settings/detect.ts";
import { useRig } from "../support/use-rig.ts";

const detect = (files: Record<string, string>) => detectSettings(new Map(Object.entries(files)));
const manifest = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more }, null, 2);
const gatesOf = (scripts: object) => detect({ "package.json": manifest(scripts) }).gates;

test.each([
  [{ "package.json": "{}" }, "npm install --no-package-lock"],
  [{ "package.json": '{"packageManager":"pnpm@9.0.0"}', "yarn.lock": "" }, "pnpm install --no-lockfile"],
  [{ "package.json": '{"packageManager":"yarn@1.22.0"}' }, "yarn install --no-lockfile"],
  [{ "package.json": "{}", ".yarnrc.yml": "" }, "YARN_ENABLE_GLOBAL_CACHE=false yarn install --no-immutable"],
  [{ "package.json": "{}", ".yarnrc.yml": "nodeLinker: node-modules\r\n" }, "yarn install --no-immutable"],
  [{ "package.json": "null", "bunfig.toml": "" }, "bun install --no-save"],
  [{ "package.json": "{}", "bun.lock": "" }, "bun install --frozen-lockfile"],
  [{ "Cargo.toml": "", "go.mod": "", Gemfile: "" }, "cargo fetch && go mod download && bundle install"],
  [{ "pyproject.toml": "[tool.poetry]\n" }, "poetry install --no-interaction"],
  [
    {
      "uv.lock": "",
      "pyproject.toml":
        "[dependency-groups]\r\ndev = []\r\ntest = []\r\n[project.optional-dependencies]\r\nlint = []\r\ngpu = []",
    },
    "uv sync --frozen --extra lint --group test",
  ],
  [
    { "pyproject.toml": '[project]\n[project.optional-dependencies]\ntest = ["pytest"]\n', "requirements.txt": "" },
    "python3 -m venv .venv && .venv/bin/pip install -e '.[test]' -r requirements.txt pytest",
  ],
  [{ "pyproject.toml": "[tool.black]\n", Makefile: "" }, undefined],
])("%j is installed with %s", (files, install) => {
  expect(detect(files).install).toBe(install);
});

test("gates go by their usual names, and the build comes before what may need it", () => {
  const scripts = {
    test: "jest",
    "types:check": "tsc",
    lint: "eslint .",
    build: "tsup",
    "format:check": "prettier -c .",
  };
  expect(Object.entries(gatesOf({ ...scripts, format: "prettier -w ." }))).toEqual([
    ["format", "npm run format:check"],
    ["build", "npm run build"],
    ["lint", "npm run lint"],
    ["typecheck", "npm run types:check"],
    ["test", "npm run test"],
  ]);
});

test.each([
  { lint: "eslint . --fix" },
  { lint: "biome check --write ." },
  { lint: "npm run eslint -- --fix", eslint: "" },
  { lint: 'run-s "lint:*"', "lint:js": "xo --fix" },
  { lint: "concurrently npm:style", style: "prettier -w ." },
  { format: "prettier ." },
  { "format:check": "prettier --write . && git diff --exit-code" },
  { typecheck: "tsc -w" },
  { test: "jest --watchAll" },
  { test: "vitest dev" },
  { test: "jest -u" },
  { test: "nodemon --exec mocha" },
  { test: "ng test" },
  { test: "mocha", pretest: "yarn fix", fix: "standard --fix" },
  { build: "vite" },
  { build: "webpack serve" },
  { build: "tsc && npm publish" },
])("%j writes, watches, serves or publishes, and is no gate", (scripts) => {
  expect(gatesOf(scripts)).toEqual({});
});

test.each([
  [{ lint: "eslint --fix .", "lint:check": "eslint ." }, { lint: "npm run lint:check" }],
  [
    { "lint:js": "eslint .", "lint:css": "stylelint .", "lint:fix": "x" },
    { lint: "npm run lint:js && npm run lint:css" },
  ],
  [{ test: "vitest --watch", "test:run": "vitest run" }, { test: "npm run test:run" }],
  [{ test: "jest --watchAll=false -w 2", dev: "vite" }, { test: "npm run test" }],
  [
    { test: "npm test", build: "vite build" },
    { test: "npm run test", build: "npm run build" },
  ],
  [
    { check: "tsc && eslint .", format: "prettier --check ." },
    { lint: "npm run check", format: "npm run format" },
  ],
])("%j gives %j", (scripts, gates) => {
  expect(gatesOf(scripts)).toEqual(gates);
});

test.each([
  [
    {
      Makefile: "CC ?= cc\nall: a.o\ncheck: all\n\t./t\nlint: tidy\n\ntidy:\n\t@clang-format -i *.c\n",
      "CMakeLists.txt": "",
    },
    { build: "make all", test: "make check" },
  ],
  [
    { Makefile: "serve:\n\tmkdocs serve\nfmt-check:\n\tgofmt -l .\nfmt:\n\tgofmt -l -w .\n" },
    { format: "make fmt-check" },
  ],
  [
    { "CMakeLists.txt": "project(a C)\r\ninclude(CTest)\r\n" },
    {
      build: "cmake -S . -B build && cmake --build build",
      test: "cd build && ctest --output-on-failure --no-tests=error",
    },
  ],
  [
    { "requirements.txt": "pyright\n", Makefile: "test:\n\tpytest\n" },
    { typecheck: ".venv/bin/pyright --pythonpath .venv/bin/python", test: ". .venv/bin/activate && make test" },
  ],
  [{ "CMakeLists.txt": "# enable_testing()\n" }, { build: "cmake -S . -B build && cmake --build build" }],
  [
    { "Cargo.toml": "[workspace]\n" },
    {
      build: "cargo build --workspace",
      lint: "cargo clippy --workspace --tests",
      test: "cargo test --workspace",
    },
  ],
  [
    { "go.work": "go 1.22\nuse (\n\t./a // first\n\t./b/\n)\n" },
    { build: "go build ./a/... ./b/...", lint: "go vet ./a/... ./b/...", test: "go test ./a/... ./b/..." },
  ],
  [
    { "requirements-dev.txt": "pytest==8\nflake8\n", "setup.cfg": "[mypy]\nstrict = true\nfiles = src\n" },
    {
      lint: ".venv/bin/flake8 --extend-exclude .venv",
      typecheck: ".venv/bin/mypy",
      test: ".venv/bin/python -m pytest",
    },
  ],
  [{ "setup.py": "", "tests/__init__.py": "" }, { test: ".venv/bin/python -m pytest" }],
  [{ "setup.py": "", "tox.ini": "commands = python -m unittest\n" }, { test: ".venv/bin/python -m pytest" }],
  [{ "pyproject.toml": "", "uv.lock": "", "tests.py": "" }, { test: "uv run --with pytest python -m pytest" }],
  [{ "pyproject.toml": "[tool.poetry]\n", "test/__init__.py": "" }, { test: "poetry run python -m unittest" }],
  [{ "setup.py": "# No pytest here.\n" }, {}],
  [{ "tests/__init__.py": "" }, {}],
])("%j has the gates %j", (files, gates) => {
  expect(detect(files).gates).toEqual(gates);
});

test("a monorepo's gates come from its packages, alike in a folder and on the base", async () => {
  const rig = await useRig({
    files: {
      "package.json": manifest({ lint: "turbo run lint" }, { workspaces: ["packages/*", "!packages/old"] }),
      "packages/an app/package.json": manifest(
        { build: "tsc", test: "jest", lint: "xo --fix" },
        { dependencies: { core: "*" } },
      ),
      "packages/core/package.json": manifest({ build: "tsc", test: "jest", lint: "xo" }, { name: "core" }),
      "packages/core/fixture/package.json": manifest({ typecheck: "tsc" }),
      "packages/old/package.json": manifest({ typecheck: "tsc" }),
    },
  });
  const { gates } = JSON.parse((await rig.crew("repos", "detect", rig.repository.clone, "--json")).stdout);
  expect(gates).toEqual({
    build: "(cd ./packages/core && npm run build) && (cd './packages/an app' && npm run build)",
    lint: "(cd ./packages/core && npm run lint)",
    test: "npm run test --workspaces --if-present",
  });
  await rig.repository.push({ "pnpm-workspace.yaml": "packages:\r\n  - './packages/old/'\r\n" });
  expect((await rig.crew("doctor")).stdout).toContain("install: pnpm install --no-lockfile, gates: lint, typecheck");
});

test("any files are read without an error", () => {
  const content = fc.oneof(
    fc.string(),
    fc.json(),
    fc.dictionary(fc.constantFrom("test", "lint", "pretest"), fc.jsonValue()).map(manifest),
  );
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...DETECTED_BY_CONTENT, "a/package.json"), content), (files) => {
      expect(Object.values(detect(files).gates)).not.toContain("");
    }),
  );
});
