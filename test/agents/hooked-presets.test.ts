import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const STAND_IN = readFileSync(new URL("../support/stand-ins/presets.cjs", import.meta.url), "utf8");

async function setUp(program: string) {
  const rig = await useRig();
  const { machine } = rig;
  machine.program(program, STAND_IN);
  machine.env.GEMINI_API_KEY = "dummy-gemini-key";
  writeFile(join(machine.home, ".config/opencode/opencode.json"), "{}");
  const definitions = { preset: { cmd: `PROBE=${rig.probe} ${program}` } };
  rig.configure({ delivery: "branch", models: { definitions }, orchestrator: { retryDelaySeconds: 1 } });
  const add = (words: string) => rig.addTicket({ labels: ["agent-preset"], description: `In acme/shop. ${words}` });
  const told = () => (rig.probed("told") ?? "").match(/.+/g) ?? [];
  const fates = (id: string) => rig.record(id).messages.map(({ state }) => state);
  return { rig, add, told, fates };
}

test.each(["gemini", "copilot", "opencode"])(
  "%s meets no dialog, takes each message once, typed or on a resume, and has its words and usage recorded",
  async (program) => {
    const { rig, add, told, fates } = await setUp(program);
    const id = add("ASK");
    await expect.poll(() => rig.stateAfterPass(id)).toBe("needs-input");
    expect(rig.record(id).question).toBe("Which database?");
    expect((await rig.crew("send", id, "SQLite.\nASK again")).stdout).toContain("Delivered.");
    await expect.poll(() => rig.stateAfterPass(id)).toBe("needs-input");

    await rig.machine.tmux("kill-server");
    await rig.crew("send", id, "Postgres after all.");
    await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
    expect(told().slice(1)).toEqual([expect.stringContaining("SQLite."), expect.stringContaining("Postgres")]);
    expect([rig.record(id).summary, fates(id)]).toEqual(["Committed it.", ["delivered", "delivered"]]);
    await expect
      .poll(() => rig.stateAfterPass(id).then(() => rig.record(id).usage))
      .toMatchObject([{ model: "m", input: 300, cacheRead: 120, output: 60 }]);
  },
);

test("Gemini CLI is sent a message only between turns, and is told again what it dropped when a turn failed", async () => {
  const { rig, add, told, fates } = await setUp("gemini");
  const id = add("SLOW");
  await expect.poll(() => rig.stateAfterPass(id).then(told)).toHaveLength(1);
  expect((await rig.crew("send", id, "Please FAIL")).stdout).toContain("Queued");
  expect(fates(id)).toEqual(["queued"]);

  writeFile(join(rig.probe, "go"), "");
  const watch = rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect(watch.output()).toContain("No such model.");
  expect(told().slice(1)).toEqual([
    expect.stringContaining("Please FAIL"),
    expect.stringMatching(/Please FAIL.*carry on/),
  ]);
});

test("a message in a prompt that the agent never took is not delivered, and goes with the next launch", async () => {
  const { rig, add, told, fates } = await setUp("opencode");
  const id = add("ASK");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("needs-input");
  await rig.crew("pause", id);
  rig.machine.program("opencode", `#!/bin/sh\ntouch ${rig.probe}/started\nexec cat\n`);
  await rig.crew("send", id, "Use SQLite.");
  await rig.crew("resume", id);
  await expect.poll(async () => [await rig.stateAfterPass(id), rig.probed("started")]).toEqual(["working", ""]);
  expect(fates(id)).toEqual(["sent"]);

  await rig.crew("pause", id);
  rig.machine.program("opencode", STAND_IN);
  await rig.crew("resume", id);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect([told()[1], fates(id)]).toEqual([expect.stringContaining("Use SQLite."), ["delivered"]]);
});
