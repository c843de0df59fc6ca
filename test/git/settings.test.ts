import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CrewError } from "../../src/domain/errors.ts";
import { branchName } from "../../src/git/layout.ts";
import { detectSettings } from "../../src/git/settings/detect.ts";
import { parseRepositoryFile } from "../../src/git/settings/repository-file.ts";

test.each([
  [
    { "package-lock.json": "", "package.json": '\ufeff{"scripts":{"lint":"x","test":"echo no test specified"}}' },
    "npm ci",
    { lint: "npm run lint" },
  ],
  [{ "yarn.lock": "", "package.json": "{" }, "yarn install --frozen-lockfile", {}],
  [
    { "yarn.lock": "", "package-lock.json": "", "package.json": '{"packageManager":"yarn@4.1.0"}' },
    "YARN_ENABLE_GLOBAL_CACHE=false yarn install --immutable",
    {},
  ],
  [
    { "uv.lock": "", "pyproject.toml": 'dev = ["pytest>=8"]\r\n[tool.ruff]\r\n' },
    "uv sync --frozen",
    { lint: "uv run ruff check .", test: "uv run pytest" },
  ],
  [
    { "go.mod": "", "go.sum": "", Makefile: "lint := x\ntest: all\n" },
    "go mod download",
    { lint: "go vet ./...", test: "make test", build: "go build ./..." },
  ],
])("detects %j", (files, install, gates) => {
  expect(detectSettings(new Map(Object.entries(files)))).toEqual({ install, copy: [], gates });
});

test("reads a file as Windows saves it, and empty keys as none", async () => {
  const parsed = await parseRepositoryFile("\ufeffinstall: none\r\n\r\ncopy: .env\r\ngates:\r\n");
  expect(parsed).toEqual({ install: false, copy: [".env"], gates: {} });
  expect(await parseRepositoryFile("# nothing yet\n")).toEqual({});
});

test.each([
  ["Gates: {}", "did you mean gates"],
  ["checks: {}", "the keys are install, copy, gates"],
  ["install: npm\u00a0ci", "no-break space"],
  ["copy: [../x]", "inside the clone"],
  ["copy: [/etc/x]", "inside the clone"],
  ["gates: {test: 1}", "gates.test"],
  ["install: a\ninstall: b", "unique"],
  [`a: &a [x]\nb: [${"*a,".repeat(200)}]`, "alias"],
  ["#".repeat(70_000), "64 KiB"],
])("refuses mistake %#", async (text, message) => {
  await expect(parseRepositoryFile(text)).rejects.toThrow(message);
});

test("any text is read or refused with a CrewError", async () => {
  await fc.assert(
    fc.asyncProperty(fc.string(), async (text) => {
      await parseRepositoryFile(text).catch((error) => expect(error).toBeInstanceOf(CrewError));
    }),
  );
});

test("any user name gives a valid branch", () => {
  const branches = fc.string().map((user) => branchName(user, "eng-1"));
  fc.assert(
    fc.property(branches, (branch) => {
      expect(execFileSync("git", ["check-ref-format", "--branch", branch], { encoding: "utf8" })).toBe(`${branch}\n`);
    }),
    { numRuns: 40 },
  );
});

test.each([
  ["db: { command: x, port: 80 }", "services.db.port: must be a number from 1024"],
  ["db: { command: x, prot: 5432 }", "services.db.prot: unknown key; did you mean port?"],
  ["db: { port: 5432 }", "services.db.command: must be a command"],
  ["{ a: { command: x, port: 5432 }, b: { command: y, port: 5432 } }", "two have the same port"],
  ["{ my-db: x, MY_DB: y }", "differ only in case or punctuation"],
  ["[redis-server]", "must map names to services"],
])("the services %s are refused", async (services, words) => {
  await expect(parseRepositoryFile(`services:\n  ${services}\n`)).rejects.toThrow(words);
});
