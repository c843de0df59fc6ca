import { expect, test } from "vitest";
import { readNpmSettings } from "../../src/adapters/sandboxes/common/npm-settings.ts";
import { parseNpmrc } from "../../src/os/npmrc.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test.each([
  ["\ufeffregistry = https://a.example/ ; why\r\n\r\n# strict-ssl=false\r\n", { registry: "https://a.example/" }],
  [
    "//a.example/:_authToken=${TOKEN}\nstrict-ssl=false",
    { "//a.example/:_authToken": "${TOKEN}", "strict-ssl": "false" },
  ],
  ["cafile='/a b#c'\ncafile=\"/d;e\"", { cafile: "/d;e" }],
  ["ca[]=one\nignore-scripts\n[other]\nregistry=https://b.example/", { "ignore-scripts": "true" }],
])("%j is read as npm reads it", (text, settings) => {
  expect(Object.fromEntries(parseNpmrc(text))).toEqual(settings);
});

test("a section in one file does not swallow the next file", () => {
  expect(parseNpmrc("a=1\n[other]\n", "a=2").get("a")).toBe("2");
});

test("a certificate reaches the sandbox on one line", async () => {
  const machine = useMachine();
  const line = String.raw`ca="-----BEGIN-----\nabc=\n-----END-----"`;
  writeFile(`${machine.home}/.npmrc`, `${line}\n`);
  expect((await readNpmSettings(machine.host())).render({}).split("\n")).toContain(line);
});
