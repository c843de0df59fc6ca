import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CREW_BIN, PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test("a damaged code cache is replaced, and a new build never gets an old one", async () => {
  const { home, run } = useMachine();
  cpSync(join(PROJECT_ROOT, "bin"), join(home, "bin"), { recursive: true });
  const build = (word: string) => writeFile(join(home, "dist/main.cjs"), `(function(){console.log("${word}")})`);
  const output = async () => (await run([process.execPath, "bin/crew.js"])).all;
  build("one");
  expect(await output()).toBe("one");
  const cache = writeFile(join(home, "dist/cache", readdirSync(join(home, "dist/cache"))[0]), "junk");
  expect(await output()).toBe("one");
  expect(readFileSync(cache, "utf8")).not.toBe("junk");
  build("two");
  expect(await output()).toBe("two");
});

test("says so when Node is too old", async () => {
  const { home, run } = useMachine();
  const old = writeFile(join(home, "old.cjs"), 'Object.defineProperty(process.versions, "node", { value: "18.20.0" })');
  const result = await run([process.execPath, "-r", old, CREW_BIN]);
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("18.20.0 is too old") });
});

test("the lockfile names no registry", () => {
  expect(readFileSync(join(PROJECT_ROOT, "package-lock.json"), "utf8")).not.toContain('"resolved"');
});

test.runIf(process.platform === "linux")("works for a uid that has no account", async () => {
  const { run } = useMachine();
  const asStranger = ["bwrap", "--dev-bind", "/", "/", "--unshare-user", "--uid", "54321"];
  const { all } = await run([...asStranger, process.execPath, CREW_BIN, "doctor", "--offline"]);
  expect(all).toMatch(/ok +git/);
});
