import { expect, test } from "vitest";
import { CREW_BIN, writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

test("a long step shows progress on a terminal, which is gone when the step ends", async () => {
  const { machine, probe } = await useRig();
  machine.program("find", `#!/bin/sh\nwhile [ ! -e ${probe}/go ]; do sleep 0.1; done`);
  const screen = async () => (await machine.tmux("capture-pane", "-p", "-t", "=shell:")).stdout.trim();
  await machine.tmux(
    "new-session",
    "-d",
    "-s",
    "shell",
    "sh",
    "-c",
    '"$@"; exec sleep 600',
    "sh",
    process.execPath,
    CREW_BIN,
    "reap",
  );

  await expect.poll(screen).toMatch(/^. Reaping \(\d+s\)$/);
  writeFile(`${probe}/go`, "");
  await expect.poll(screen).toBe("Nothing to reap.");
});
