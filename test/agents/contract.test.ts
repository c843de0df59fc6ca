import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { agentRig } from "./rig.ts";

const ECHO = '#!/bin/sh\nprintf "%s\\0" "$@"\n';
// The program, the key that it needs, what precedes its prompt, and its way to skip approvals.
const AGENTS = [
  ["claude", "ANTHROPIC_API_KEY", "--\0", "bypassPermissions"],
  ["codex", "OPENAI_API_KEY", "--\0", "--dangerously-bypass-approvals-and-sandbox"],
  ["cursor-agent", "CURSOR_API_KEY", "--\0", "--force"],
  ["gemini", "GEMINI_API_KEY", "\0--prompt-interactive=", "yolo"],
  ["copilot", "COPILOT_GITHUB_TOKEN", "\0--interactive=", "--allow-all"],
  ["opencode", "OPENCODE_API_KEY", "\0--prompt=", "--auto"],
  ["agy", "GEMINI_API_KEY", "\0-i\0", "--dangerously-skip-permissions"],
  ["my-agent", undefined, "mine\0", undefined],
] as const;

describe.each(AGENTS)("%s", (program, key, beforePrompt, bypass) => {
  async function setUp(script = ECHO) {
    const machine = useMachine();
    machine.program(program, script);
    Object.assign(machine.env, { GH_TOKEN: "forge-secret", AWS_SECRET_ACCESS_KEY: "cloud-secret" });
    if (key) machine.env[key] = "the-agents-key";
    return { machine, rig: await agentRig(machine, `${program} mine`) };
  }

  test("gets its prompt byte for byte as the last argument, from a private file", async () => {
    const { rig } = await setUp();
    const prompt = "-x 'it' \"is\" $(touch a) `touch b` \\ {{worktree}} é\r\n\n\n";
    const { stdout, stderr } = await rig.run(prompt);
    expect(stdout.endsWith(`${beforePrompt}${prompt}\0`), stdout + stderr).toBe(true);
    expect(stdout.startsWith("mine\0")).toBe(true);
    const { files, command } = await rig.agent.launch({ ...rig.request(prompt), sequence: 1 });
    const holders = files.filter(({ content }) => String(content).includes("touch a"));
    expect(holders.map(({ path }) => statSync(path).mode & 0o777)).toEqual([0o600]);
    expect(JSON.stringify(command)).not.toContain("touch a");
  });

  test.each([`${"é".repeat(70_000)} [crew:0123abcd]`, "a\0b [crew:0123abcd]"])(
    "is told where to read a prompt that no argument can hold (%#)",
    async (prompt) => {
      const { rig } = await setUp();
      const argument = (await rig.run(prompt)).stdout.split("\0").at(-2) ?? "";
      expect(readFileSync(/in the file (\S+)/.exec(argument)?.[1] ?? "", "utf8") === prompt).toBe(true);
      expect(argument).toContain("[crew:0123abcd]");
    },
  );

  test("gets its own key and no other secret, and its exit code is kept", async () => {
    const { rig } = await setUp("#!/bin/sh\nenv\nexit 7\n");
    const { stdout, exitCode } = await rig.run("Go");
    expect(stdout.includes("the-agents-key")).toBe(key !== undefined);
    expect(stdout).not.toMatch(/forge-secret|cloud-secret/);
    expect(exitCode).toBe(7);
    expect(await rig.headless("Go")).toMatchObject({ text: undefined, error: expect.stringContaining("code 7") });
  });

  test.runIf(bypass)("skips approvals only when confined", async () => {
    const { rig } = await setUp();
    expect((await rig.run("Go")).stdout.split("\0")).toContain(bypass);
    expect((await rig.run("Go", { confined: false })).stdout.split("\0")).not.toContain(bypass);
  });

  test("has nothing to report before it starts", async () => {
    const { rig } = await setUp();
    await rig.agent.tend(rig.place);
    expect(await rig.observe()).toMatchObject({
      activity: { kind: "working" },
      activeAt: undefined,
      sessionId: undefined,
      received: [],
    });
    expect(await rig.agent.usage(rig.place)).toEqual([]);
    expect(rig.agent.interactive).toBe(bypass !== undefined);
  });

  test("is checked through its prefixes", async () => {
    const { machine } = await setUp();
    const found = await agentRig(machine, `A=1 env -u B C=2 ${program}`);
    expect(new Set((await found.agent.check()).map(({ result }) => result))).toEqual(new Set(["pass"]));
    expect(await found.agent.installed()).toBe(true);

    const path = writeFile(join(machine.home, "not-executable", program), ECHO);
    const missing = await agentRig(machine, `env A=1 ${path}`);
    expect(await missing.agent.check()).toMatchObject([{ result: "fail", detail: expect.stringContaining(path) }]);
    expect(await missing.agent.installed()).toBe(false);
  });

  test.runIf(key)("warns without a login, and fails when it cannot run", async () => {
    const { machine } = await setUp();
    delete machine.env[key ?? ""];
    const { agent } = await agentRig(machine, program);
    expect(await agent.check()).toMatchObject([{ result: "pass" }, { result: "warn" }]);
    machine.program(program, "#!/bin/sh\necho broken >&2; exit 1\n");
    expect(await agent.check()).toMatchObject([{ result: "fail", detail: expect.stringContaining("broken") }]);
  });
});
