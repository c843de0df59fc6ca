import { expect, test } from "vitest";
import { resolveConfig } from "../../src/config/schema.ts";
import { runnerSettings } from "../../src/domain/runner.ts";

const BASE = { tickets: { directory: "t" }, workspace: { projectDir: "p", knownRepositories: ["shop"] } };
const resolve = (remote: object) => resolveConfig({ ...BASE, remote }, { directory: "/c", home: "/h" }).remote;

test("a runner inherits every key that it leaves unset, a provider's own included", () => {
  const runners = [
    { name: "a", sshConfigFile: undefined, repoRoot: undefined },
    { name: "b", sshConfigFile: "~/own" },
  ];
  const remote = resolve({ provider: "ssh", sshConfigFile: "shared", runners });
  expect(["a", "b", "unlisted"].map((name) => runnerSettings(remote, name))).toMatchObject(
    ["/c/shared", "/h/own", "/c/shared"].map((sshConfigFile) => ({ provider: "ssh", repoRoot: "dev", sshConfigFile })),
  );
});

test("only the default provider has a default runner", () => {
  expect(resolve({}).runners).toMatchObject([{ name: "crew-claude-1", provider: "sprite" }]);
  expect(() => resolve({ provider: "ssh" })).toThrow('remote.runnerName: is required with provider "ssh": give a host');
  expect(() => resolve({ provider: "telnet" })).toThrow(/remote.provider: .*sprite.*ssh/);
});
