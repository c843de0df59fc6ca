import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveConfig } from "../../src/config/schema.ts";
import { CrewError } from "../../src/domain/errors.ts";

const minimal = {
  linear: { projectSlug: "shop-5152195762f3" },
  workspace: { projectDir: "~/dev", knownRepositories: ["a/b"] },
};
const resolve = (extra: object = {}) => resolveConfig({ ...minimal, ...extra }, { directory: "/cfg", home: "/h" });

test("fills in defaults and resolves paths", () => {
  expect(resolve({ sandbox: { readable: ["tools", "~"] } })).toMatchObject({
    linear: { slugId: "5152195762f3", statuses: { todo: "Todo", inReview: "In Review" }, assignee: "anyone" },
    workspace: { projectDir: "/h/dev" },
    orchestrator: { maximumInProgress: 4, budget: {}, ports: { first: 21000, perRun: 10 } },
    models: { default: "claude", definitions: { codex: { cmd: "codex", usage: { codexbar: { provider: "codex" } } } } },
    sandbox: { kind: "auto", readable: ["/cfg/tools", "/h"] },
    logging: { file: "/h/.local/state/groundcrew/groundcrew.log" },
  });
});

test.each([
  " Shop-5152195762F3 ",
  "5152195762f3",
  "shop-5152195762f3/overview",
  "https://linear.app/acme/project/shop-5152195762f3/overview?x=a-aaaaaaaaaaaa#top",
  "linear.app/project/project/shop-5152195762f3/",
])("finds the project in %s", (projectSlug) => {
  expect(resolve({ linear: { projectSlug } }).source.options.slugId).toBe("5152195762f3");
});

test("a source's identity changes with its tracker or its folder, and one is required", () => {
  const identity = (extra?: object) => resolve(extra).source.identity;
  const folder = (directory: string) => identity({ linear: undefined, tickets: { directory } });
  expect(identity({ linear: { projectSlug: "0123456789ab" } })).toBe(identity());
  expect(folder("t")).toBe(folder("/cfg/t"));
  expect(new Set([identity(), folder("t"), folder("u")]).size).toBe(3);
  expect(() => identity({ linear: undefined })).toThrow(
    "linear.projectSlug: is required, unless tickets.directory names Markdown tickets",
  );
});

test("merges models field by field, whatever their case", () => {
  const definitions = { Claude: { cmd: "claude --model opus" }, codex: { usage: false }, Mine: { cmd: "x" } };
  const { models } = resolve({ models: { default: "MINE", definitions } });
  expect(models.default).toBe("mine");
  expect(models.definitions.claude).toEqual({ ...resolve().models.definitions.claude, cmd: "claude --model opus" });
  expect(models.definitions.codex).toEqual({ cmd: "codex", color: "#3267e3" });
  expect(models.definitions.mine).toEqual({ cmd: "x", color: "#6b7280" });
});

test.each([
  "linear.projectSlug: must be",
  "linear.apiUrl: must be an https",
  "tickets: cannot be set together",
  "workspace.projectDir: is required",
  "workspace.knownRepositories[0]: must be",
  "orchestrator.sessionLimitPercentage: must be more than 0",
  "orchestrator.retires: unknown key; the nearest valid one is orchestrator.retries",
  "models.isolation: unknown key",
  "models.default: must be a defined model",
  "models.definitions.Any: the name is reserved",
  "models.definitions.fresh.cmd: is required",
  "prompts.initial: unknown placeholder {{titel}}",
  "sandbox.env[0]: LINEAR_API_KEY",
  "sandbox.env[1]: NPM_TOKEN",
  "remote.secretNames[1]: LINEAR_WEBHOOK_SECRET never enters a sandbox",
  "team.reviewer.agent: must be a defined model",
  "gates.repositories.other: must be an entry",
])("reports, among all the other mistakes, %s", (line) => {
  expect(() =>
    resolve({
      linear: { projectSlug: "shop", apiUrl: "http://127.0.0.1.example.com" },
      tickets: { directory: "t" },
      workspace: { knownRepositories: ["../x"] },
      orchestrator: { sessionLimitPercentage: 0, retires: 1 },
      models: { isolation: "x", default: "nope", definitions: { Any: { cmd: "x" }, fresh: {} } },
      prompts: { initial: "{{titel}}" },
      sandbox: { env: ["LINEAR_API_KEY", "NPM_TOKEN"] },
      remote: { secretNames: ["NPM_TOKEN", "LINEAR_WEBHOOK_SECRET"] },
      team: { reviewer: { agent: "nope" } },
      gates: { repositories: { other: {} } },
    }),
  ).toThrow(line);
});

test("any value in any section is accepted or refused with a CrewError", () => {
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(resolve())), fc.jsonValue(), (key, value) => {
      try {
        resolve({ [key]: value });
      } catch (error) {
        expect(error).toBeInstanceOf(CrewError);
      }
    }),
  );
});
