import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useUpkeepRig, worked } from "./worked-rig.ts";

test("shows the last lines, follows new ones, and ends with the run", async () => {
  const rig = await useUpkeepRig();
  const later = `(while [ ! -e ${rig.probe}/go ]; do sleep 0.1; done; echo later) & true`;
  const id = await worked(rig, `seq 5; ${later}`);
  await expect.poll(async () => (await rig.crew("logs", id, "-n", "2")).stdout).toBe("--- Terminal\n4\n5");
  expect(await rig.crew("logs", id, "-n", "some")).toMatchObject({ exitCode: 2 });
  expect((await rig.crew("logs", id, "--only", "gates")).stdout).toContain("no gates output");

  const follower = rig.start("logs", id, "-f", "-n", "1");
  await expect.poll(follower.output).toBe("--- Terminal\n5\n");
  writeFile(`${rig.probe}/go`, "");
  await expect.poll(follower.output).toContain("later");
  await rig.crew("cleanup", id);

  expect(await follower.ended()).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^--- Terminal\n5\nlater\n(Terminated\n)*--- The run has ended.$/),
  });
});

test("shows what the gates printed", async () => {
  const rig = await useUpkeepRig({ files: { ".crew.yaml": "gates:\n  lint: echo spotless\n" } });
  const id = rig.addTicket();
  rig.script(id, [`${commit()}; exit 0`]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect((await rig.crew("logs", id, "--only", "gates")).stdout).toBe("--- Gate lint, round 1: passed\nspotless");
});

test("finds a finished run by the identifier that its ticket got from a team move", async () => {
  const rig = await useUpkeepRig();
  const moved = rig.linear.moveToTeam(await worked(rig, "echo last words"), "OPS");
  await rig.crew("run");
  await rig.crew("cleanup", moved);
  expect((await rig.crew("logs", moved)).stdout).toContain("last words");
});
