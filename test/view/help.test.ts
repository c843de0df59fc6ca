import { expect, test } from "vitest";
import { CREW_BIN } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { useRig } from "../support/use-rig.ts";

test("the list of commands gives their arguments and leaves out [options]", async () => {
  const { stdout } = await useMachine().crew("--help");
  expect(stdout).toMatch(/^ {2}status \[ID\] /m);
  expect(stdout.match(/\[options\]/g)).toHaveLength(1);
});

test("a move is journalled by the name that the status has in the tracker", async () => {
  const rig = await useRig();
  rig.addTicket();
  await rig.crew("run");
  expect((await rig.crew("journal", "--type", "ticket.moved")).stdout).toContain("moved to In Progress");
});

test("doctor shows progress on a terminal while a check is slow", async () => {
  const { machine, probe } = await useRig();
  machine.program("claude", `#!/bin/sh\nuntil [ -e ${probe}/go ]; do sleep 0.1; done\n`);
  await machine.tmux("new-session", "-d", process.execPath, CREW_BIN, "doctor", "--offline");
  await expect.poll(async () => (await machine.tmux("capture-pane", "-p")).stdout).toMatch(/Checking \(\d+s\)/);
  await machine.run(["touch", `${probe}/go`]);
});
