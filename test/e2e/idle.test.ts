import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useRemoteRig } from "../remote/rig.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";
import { openTerminal } from "../view/person.ts";

test.each([
  ["this machine", () => useRig(), []],
  ["a runner", () => useRemoteRig("ssh"), ["agent-remote"]],
])("on %s an idle agent is closed unless a person is at it, and resumes its conversation", async (_, open, labels) => {
  const rig = await open();
  const claude = readFileSync(installClaude(rig.machine), "utf8");
  if ("runner" in rig) rig.runner.program("claude", claude);
  rig.configure({ delivery: "branch", models: { default: "claude" }, orchestrator: { idleMinutes: 0.03 } });
  const id = rig.addTicket({ labels: ["agent-claude", ...labels], description: "In acme/shop. @@commit" });
  const stands = () => [rig.state(id), rig.record(id)?.launch?.sequence, rig.record(id)?.launch?.phase];
  const watch = rig.watch();
  await expect.poll(stands).toEqual(["in-review", 1, "ended"]);
  const { sessionId, usage } = rig.record(id);

  const person = await openTerminal(rig);
  await person.enter(`crew attach ${id}`);
  // It has been found in use, and so is past its time.
  await expect.poll(() => rig.record(id).launch.usedAt - rig.record(id).launch.at).toBeGreaterThan(3000);
  expect([stands(), rig.record(id).usage]).toEqual([["in-review", 2, "running"], usage]);
  await person.enter("@@commit<<typed.txt>>");
  await expect
    .poll(() => [rig.state(id), rig.record(id).change.files])
    .toEqual(["in-review", ["typed.txt", "work.txt"]]);

  await person.press("C-b", "d");
  await expect.poll(stands).toEqual(["in-review", 2, "ended"]);
  await rig.crew("send", id, "@@commit<<sent.txt>>");
  await expect.poll(stands).toEqual(["in-review", 3, "ended"]);
  expect([rig.record(id).change.files.length, rig.record(id).sessionId]).toEqual([3, sessionId]);
  expect(watch.output()).not.toContain("warning");
});
