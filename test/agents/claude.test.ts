import { appendFileSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openAgent } from "../../src/adapters/agents/registry.ts";
import { writeFile } from "../support/machine.ts";
import { claudeConversations, installClaude } from "../support/stand-ins/claude.ts";
import { useMachine } from "../support/use-machine.ts";
import { agentRig } from "./rig.ts";

async function setUp() {
  const machine = useMachine();
  installClaude(machine);
  return { machine, rig: await agentRig(machine, "claude") };
}

test("hooks tell each state, and a later launch continues the conversation", async () => {
  const { rig } = await setUp();
  await rig.start("@@dialog @@ask");
  await expect.poll(rig.activity).toEqual({ kind: "asking", question: "Which colour?\n- Red\n- Blue", dialog: true });
  await rig.press("Enter");
  await expect.poll(rig.activity).toMatchObject({ kind: "asking", dialog: false });

  const tag = await rig.send("one\ntwo @@background @@say<<Building.>>");
  await expect.poll(rig.screen).toContain("● Building.");
  expect(await rig.observe()).toMatchObject({ activity: { kind: "working" }, received: [tag] });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 6 * 60_000 });
  expect(await rig.activity().finally(() => vi.useRealTimers())).toEqual({ kind: "finished", summary: "Building." });
  await rig.send("@@error<<Broken>>");
  await expect.poll(rig.activity).toEqual({ kind: "errored", message: "Broken" });
  await rig.send("@@quota<<60>>");
  await expect.poll(rig.activity).toEqual({ kind: "out-of-quota", resetsAt: expect.any(Number) });

  const { sessionId } = await rig.observe();
  await rig.start("Go on", sessionId);
  await expect.poll(rig.observe).toMatchObject({ activity: { kind: "finished" }, sessionId, received: [] });
  const [conversation, ...others] = claudeConversations(rig.place.stateDir);
  expect([conversation.messages.length, others]).toEqual([5, []]);
  expect(await rig.agent.usage(rig.place)).toMatchObject([{ input: 500, output: 100, costUsd: expect.closeTo(0.05) }]);
});

test("signals that lead out of the agent's directory, or name no conversation, are ignored", async () => {
  const { machine, rig } = await setUp();
  const signals = join(rig.place.stateDir, "signals/0");
  const outside = writeFile(join(machine.home, "abc.jsonl"), 'Stop\n{"type":"user","last_assistant_message":"secret"}');
  for (const transcript_path of [outside, `${signals}/abc-missing`, `/abc\0`, `/abc${"x".repeat(300)}`]) {
    writeFile(join(signals, "session"), `SessionStart\n${JSON.stringify({ session_id: "abc", transcript_path })}`);
    expect((await rig.observe()).sessionId).toBeUndefined();
  }
  symlinkSync(outside, join(signals, "turn"));
  expect(await rig.activity()).toEqual({ kind: "working" });
});

test("usage counts a message once, by model and day, and reads only what is new", async () => {
  const { rig } = await setUp();
  const line = (id: string, model: string, day: string, output_tokens: number) =>
    `${JSON.stringify({ type: "assistant", timestamp: `${day}T12:00:00`, message: { id, model, usage: { output_tokens } } })}\n`;
  const first = line("a", "opus", "2027-01-01", 1) + line("a", "opus", "2027-01-01", 5);
  const last = line("c", "opus", "2027-01-02", 7);
  const path = writeFile(
    join(rig.place.stateDir, "claude/projects/p/s.jsonl"),
    `${first}${"x".repeat(5e6)}\n${last.slice(0, 9)}`,
  );
  writeFile(
    join(rig.place.stateDir, "claude/projects/p/s/subagents/t.jsonl"),
    first + line("b", "haiku", "2027-01-01", 3),
  );
  expect((await rig.agent.usage(rig.place)).map(({ output }) => output)).toEqual([3, 5]);

  appendFileSync(path, last.slice(9));
  let bytes = 0;
  async function read(...args: Parameters<typeof rig.host.read>) {
    const file = await rig.host.read(...args);
    if (args[0].endsWith(".jsonl")) bytes += file?.content.length ?? 0;
    return file;
  }
  const later = await openAgent({ ...rig.host, read }, { cmd: "claude", color: "#000000" });
  expect(await later.usage(rig.place)).toMatchObject([
    { model: "haiku", day: "2027-01-01", output: 3 },
    { model: "opus", day: "2027-01-01", output: 5 },
    { model: "opus", day: "2027-01-02", output: 7 },
  ]);
  expect(bytes).toBe(last.length);
});

test.each([true, false])("linked dotfiles in the user's own directory carry over (confined: %s)", async (confined) => {
  const machine = useMachine();
  const home = (path: string) => join(machine.home, path);
  writeFile(home("dotfiles/rules.md"), "rules\n");
  writeFile(home("dotfiles/skills/one/SKILL.md"), "one\n");
  writeFile(home("elsewhere/two/SKILL.md"), "two\n");
  writeFile(home("private"), "private\n");
  writeFile(home("work claude/settings.json"), '\uFEFF{\r\n"model": "mine"\r\n}\r\n');
  symlinkSync("../dotfiles/rules.md", home("work claude/CLAUDE.md"));
  symlinkSync("../dotfiles/skills", home("work claude/skills"));
  symlinkSync("../../elsewhere/two", home("dotfiles/skills/two"));
  symlinkSync(machine.home, home("dotfiles/skills/home"));
  machine.program(
    "claude",
    '#!/bin/sh\ncd "$CLAUDE_CONFIG_DIR"; cat CLAUDE.md skills/*/SKILL.md settings.json; echo x >CLAUDE.md; cat ~/private\n',
  );
  const rig = await agentRig(machine, 'CLAUDE_CONFIG_DIR="$HOME/work claude" claude', { confined });
  for (const _launch of [1, 2]) {
    expect((await rig.run("Go")).stdout).toBe(`rules\none\ntwo\n{"model":"mine"}${confined ? "" : "private\n"}`);
  }
  expect(readFileSync(home("dotfiles/rules.md"), "utf8")).toBe("rules\n");
});

test("broken settings are named, without their content", async () => {
  const { machine, rig } = await setUp();
  mkdirSync(join(machine.home, ".claude"));
  const path = writeFile(join(machine.home, ".claude/settings.json"), '{"env": secret}');
  await expect(rig.run("Go")).rejects.toMatchObject({ kind: "input", message: `${path} is not valid JSON` });
  expect((await rig.agent.check())[1]).toMatchObject({ result: "fail" });
});

test("Bedrock's credentials and hosts go only to an agent that uses it", async () => {
  const machine = useMachine();
  Object.assign(machine.env, { AWS_SECRET_ACCESS_KEY: "key", AWS_REGION: "eu-west-1" });
  const rig = await agentRig(machine, "CLAUDE_CODE_USE_BEDROCK=1 claude");
  const { command, hosts } = await rig.agent.launch(rig.request("Go"));
  expect(command.env).toMatchObject({ AWS_SECRET_ACCESS_KEY: "key" });
  expect(hosts).toContain("bedrock-runtime.eu-west-1.amazonaws.com");
});
