import { expect, test } from "vitest";
import { installSafehouse } from "../support/stand-ins/safehouse.ts";
import { useMachine } from "../support/use-machine.ts";
import { sandboxOn } from "./sandbox-on.ts";

test("denies protected paths after granting the worktree, and all network but the run's ports", async () => {
  const machine = useMachine();
  const { wrap, worktree } = await sandboxOn(machine, { kind: "safehouse" });
  const network = { directory: machine.root, proxyPort: 4002, ports: { first: 4000, count: 2 } };
  const profile = String(wrap(":", { network, protected: [`${worktree}/"hooks`] }).files.at(-1).content);
  expect(profile).toMatch(/\(allow [^\n]*shop-eng-1"\)\)\n[\s\S]*\(deny file-write\* [^\n]*shop-eng-1\/\\"hooks"\)\)/);
  expect(profile.split("(deny network-outbound)")[1].match(/\d+/g)).toEqual(["4002", "4000", "4001"]);
});

test("the agents' own logins and the keychain can be neither read, written nor moved", async () => {
  const machine = useMachine();
  const { wrap } = await sandboxOn(machine, { kind: "safehouse" });
  const profile = String(wrap(":", { agentCommand: "codex" }).files.at(-1).content).replaceAll("/private", "");
  for (const login of [
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    "Library/Keychains",
  ]) {
    expect(profile).toContain(`(deny file-read-data file-write* (subpath "${machine.home}/${login}"))`);
  }
  expect(profile).toContain(`(deny file-write-unlink (literal "${machine.home}/.gemini"))`);
});

test("a command that starts with safehouse is not wrapped again, and still gets its paths and variables", async () => {
  const machine = useMachine();
  const safehouse = installSafehouse(machine);
  const { sh, worktree } = await sandboxOn(machine, { kind: "safehouse" });
  const agentCommand = "safehouse --enable=ssh printenv GIVEN";
  const result = await sh(agentCommand, { agentCommand, readable: ["/missing"] }, { env: { GIVEN: "yes" } });
  expect(result.stdout).toBe("yes\n");
  expect(safehouse.calls()).toMatchObject([{ enable: ["ssh"], writable: expect.arrayContaining([worktree]) }]);
});

test("check says how to install it", async () => {
  const machine = useMachine();
  machine.env.PATH = "/usr/bin:/bin";
  const { sandbox } = await sandboxOn(machine, { kind: "safehouse" });
  expect(await sandbox.check()).toMatchObject({ result: "fail", remedy: expect.stringContaining("brew install") });
});
