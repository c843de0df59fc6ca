import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { licenceNotices } from "../../scripts/licences.ts";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

const NOTICES = "dist/THIRD-PARTY-NOTICES.txt";
const read = (path: string) => readFileSync(join(PROJECT_ROOT, path), "utf8");
const namesIn = (notices: string) => notices.match(/(?<=^={80}\n)\S+/gm);

test("the notices cover the main bundle, the board's server and its page, and no package that is not bundled", () => {
  const notices = read(NOTICES);
  for (const name of ["zod", "commander", "hono", "@hono/node-server", "preact", "highlight.js"]) {
    expect(namesIn(notices)).toContain(name);
    expect(notices).toContain(read(`node_modules/${name}/LICENSE`).trim());
  }
  expect(namesIn(notices)).toContain("cross-spawn");
  expect(namesIn(notices)).not.toContain("vitest");
  expect(notices).not.toContain(PROJECT_ROOT);
});

test("the package holds the notices", async () => {
  const { home, run } = useMachine();
  // A copy without the scripts, since packing would otherwise build again under the other tests.
  writeFile(join(home, "package.json"), JSON.stringify({ ...JSON.parse(read("package.json")), scripts: {} }));
  writeFile(join(home, NOTICES), read(NOTICES));
  const { stdout } = await run(["npm", "pack", "--dry-run", "--json", "--offline", "--no-update-notifier"]);
  expect(JSON.parse(stdout)[0].files.map(({ path }) => path)).toContain(NOTICES);
});

test("a nested or scoped package gets a notice of its own, and one without a licence stops the build", () => {
  const { home } = useMachine();
  function install(folder: string, name: string, files: Record<string, string>) {
    const all = { ...files, "package.json": JSON.stringify({ name, version: "1.0.0" }) };
    for (const [file, text] of Object.entries(all)) writeFile(join(home, folder, name, file), text);
    return join(home, folder, name, "lib/index.js");
  }
  const outer = install("node_modules", "outer", { "LICENCE.md": "Outer's terms", NOTICE: "Outer's thanks" });
  const inner = install("node_modules/outer/node_modules", "@scope/inner", { license: "Inner's terms" });
  const notices = licenceNotices([outer, outer, inner, "src/main.ts"]);
  expect(namesIn(notices)).toEqual(["@scope/inner", "outer"]);
  expect(notices).toMatch(/Inner's terms.*Outer's terms\s+Outer's thanks/s);
  const bare = install("node_modules", "bare", { "license.js": "" });
  expect(() => licenceNotices([bare])).toThrow("bare is bundled, but has no licence file");
});
