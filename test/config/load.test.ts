import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

const example = readFileSync(join(PROJECT_ROOT, "configExample.ts"), "utf8");
const body = (directory: string) =>
  `{ tickets: { directory: ${directory} }, workspace: { projectDir: ".", knownRepositories: ["r"] } }`;

function setUp(source: string | Uint8Array) {
  const { home, env } = useMachine();
  const write = (name: string, text: string | Uint8Array) => writeFile(join(home, ".config/groundcrew", name), text);
  const tickets = async () => (await loadConfig(env)).config.source.options.directory;
  return { home, env, write, tickets, path: write("config.ts", source) };
}

test.each([
  ["as it is", example],
  ["with a BOM and CRLF", `\ufeff${example.replaceAll("\n", "\r\n")}`],
  ["with a plain import of the type", example.replace("import type", "import")],
])("the example loads %s, cold and cached", async (_name, source) => {
  const { env, path, home } = setUp(source);
  const cold = await loadConfig(env);
  expect(cold).toMatchObject({ path, config: { workspace: { projectDir: join(home, "dev") } } });
  expect(await loadConfig(env)).toEqual(cold);
});

test("GROUNDCREW_CONFIG wins, and must exist", async () => {
  const { env, write } = setUp(example);
  const path = write("other.ts", `export const config = ${body('"t"')}`);
  expect((await loadConfig({ ...env, GROUNDCREW_CONFIG: "~/.config/groundcrew/other.ts" })).path).toBe(path);
  await expect(loadConfig({ ...env, GROUNDCREW_CONFIG: `${path}x` })).rejects.toThrow("does not exist");
});

test.each([
  ["ts", "export default "],
  ["js", "export default "],
  ["mjs", "export default "],
  ["cjs", "module.exports = "],
  ["json", ""],
])("sees edits to the config and to a .%s file that it imports", async (extension, prefix) => {
  const { write, tickets } = setUp(`export default ${body('"/one"')}`);
  expect(await tickets()).toBe("/one");
  write("config.ts", `import data from "./data.${extension}"; export default ${body("data.where")}`);
  for (const where of ["/two", "/three"]) {
    write(`data.${extension}`, prefix + JSON.stringify({ where }));
    expect(await tickets()).toBe(where);
  }
});

test.each(["await Promise.resolve('/a')", "(await import('node:path')).join('/a')"])("allows %s", async (directory) => {
  expect(await setUp(`export default ${body(directory)}`).tickets()).toBe("/a");
});

test("caches the code, not the value, and outlives a damaged cache", async () => {
  const { tickets, home } = setUp(`export default ${body('"/" + Math.random()')}`);
  expect(await tickets()).not.toBe(await tickets());
  const cache = join(home, ".cache/groundcrew/config");
  writeFile(join(cache, readdirSync(cache)[0]), '{"co');
  expect(await tickets()).toMatch(/^\/0/);
});

test.each([
  ["\n\nexport default { a: , };", /config\.ts:3: .*Unexpected token/],
  ["\nexport default { a: nope };", /config\.ts:2: nope is not defined/],
  ["export const other = 1;", /exports no config/],
  ["", /exports no config/],
  ['import x from "./gone.ts"; export default x;', /Cannot find module '.\/gone.ts'/],
  [" ".repeat(2 ** 20 + 1), /limit of 1 MiB/],
  [Buffer.from(example, "utf16le"), /not UTF-8/],
])("explains broken file %#, cold and cached", async (source, message) => {
  const { env } = setUp(source);
  await expect(loadConfig(env)).rejects.toThrow(message);
  await expect(loadConfig(env)).rejects.toThrow(message);
});

test("with no config, the remedy is crew init", async () => {
  await expect(loadConfig(useMachine().env)).rejects.toMatchObject({ remedy: expect.stringContaining("crew init") });
});
