import fc from "fast-check";
import { expect, test } from "vitest";
import { execScript, shellLine } from "../../src/os/shell.ts";
import { useMachine } from "../support/use-machine.ts";

const special = fc.constantFrom(..."'\"\\$`!*?~#&|;<>(){}[]= \t\n\ré%-a");
const words = fc.sample(fc.oneof(fc.string(), fc.string({ unit: special })), 500);

test("any words come back from a real shell unchanged", async () => {
  const { stdout } = await useMachine().run(["/bin/sh"], { input: shellLine(["printf", "%s\\0", ...words]) });
  expect(stdout.split("\0").slice(0, -1)).toEqual(words);
});

test("a script carries the directory and variables, and runs nothing elsewhere", async () => {
  const machine = useMachine();
  const value = words.join("");
  const command = { argv: ["/bin/sh", "-c", 'printf "%s|%s." "$PWD" "$A"'], env: { A: value, "B;exit": "1" } };
  const run = (cwd: string) => machine.run(["/bin/sh"], { input: execScript({ ...command, cwd }) });
  expect((await run(machine.root)).stdout).toBe(`${machine.root}|${value}.`);
  expect(await run(`${machine.root}/missing`)).toMatchObject({ exitCode: 126, stdout: "" });
});
