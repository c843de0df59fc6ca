import { expect, test } from "vitest";
import { useMachine } from "../support/use-machine.ts";

test.each([
  ["a missing program", { argv: ["no-such-program"] }, 127, "no-such-program"],
  ["a missing folder", { argv: ["true"], cwd: "/no/such/folder" }, 127, "There is no folder /no/such/folder"],
  ["an argument that no process can take", { argv: ["echo", "a\0b"] }, 1, "null bytes"],
  ["endless output", { argv: ["yes"] }, 1, "yes printed more than 100 MB"],
])("%s fails with its cause, and with no output that could pass for whole", async (_, command, exitCode, cause) => {
  const result = await useMachine().host().exec(command);
  expect(result).toEqual({ exitCode, stdout: "", stderr: expect.stringContaining(cause), timedOut: false });
});

test("a command need not read its input", async () => {
  const input = "x".repeat(4_000_000);
  const result = await useMachine()
    .host()
    .exec({ argv: ["echo", "done"] }, { input });
  expect([result.exitCode, result.stdout]).toEqual([0, "done\n"]);
});
