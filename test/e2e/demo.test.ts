import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useMachine } from "../support/use-machine.ts";

test("the demo needs nothing, fixes a failing gate, frees the blocked ticket and leaves nothing behind", async () => {
  const machine = useMachine();
  await machine.run(["rm", ".gitconfig"]);

  const { exitCode, all } = await machine.crew("demo");

  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/scripted stand-in.*blocked by DEMO-1.*DEMO-2: test failed.*DEMO-2: test passed/s);
  for (const subject of ["Format prices in dollars", "Fix the failing test", "Print a receipt"]) {
    expect(all.split("Delivered")[1]).toContain(subject);
  }
  expect(all).toContain("Try next");
  expect(all).not.toContain("WITHOUT a sandbox");
  expect([existsSync(/TMUX_TMPDIR=(\S+)/.exec(all)[1]), existsSync(machine.stateDir)]).toEqual([false, false]);
});

test("where no sandbox works, the scripted agent runs without one and says so, and a real agent is refused", async () => {
  const machine = useMachine();
  machine.program("bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n");
  installClaude(machine);

  expect(await machine.crew("demo")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("WITHOUT a sandbox"),
  });
  expect(await machine.crew("demo", "--agent", "claude")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("namespace"),
  });
});
