import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadScript } from "../../scripts/shell-loader.ts";
import { scriptCommand } from "../../src/os/shell.ts";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

function withFiles(files: Record<string, string>) {
  const machine = useMachine();
  const folder = join(machine.home, "src");
  for (const [name, content] of Object.entries(files)) writeFile(join(folder, name), content);
  return { machine, folder };
}

test("a script gets each library once, with its inputs, and embedded text unchanged", async () => {
  const { machine, folder } = withFiles({
    "lib/count.sh": '# Library.\r\n: "${step?}"\r\ncount=$((count + step))\r\n',
    "lib/other.sh": ". ./count.sh\n",
    "inner.sh": '  # Dropped.\necho "it\'s $1"\n',
    "main.sh": [
      ': "${name?}"',
      ". ./lib/count.sh",
      ". ./lib/other.sh",
      "inner=$(cat ./inner.sh)",
      'sh -c "$inner" sh "$name $count $1"',
    ].join("\n"),
  });
  const script = loadScript(join(folder, "main.sh"));
  expect(script.inputs).toEqual(["name", "step"]);
  expect(script.text).not.toContain("#");
  const { argv } = scriptCommand(script, { name: "jo", step: 2 }, "more");
  expect((await machine.run([...argv], { cwd: "/" })).stdout).toBe("it's jo 2 more");
});

test("any inputs arrive as text, and a missing one is refused", async () => {
  const special = fc.constantFrom(..."'\"\\$`*#&;(){}= \t\né-a");
  const texts = fc.sample(fc.string({ unit: special }), 200);
  const values = Object.fromEntries([...texts, true, false, undefined, 0].map((value, index) => [`v${index}`, value]));
  const inputs = Object.keys(values);
  const script = { inputs, text: `printf '%s\\0' ${inputs.map((name) => `"$${name}"`).join(" ")}` };
  const { stdout } = await useMachine().run([...scriptCommand(script, values).argv]);
  expect(stdout.split("\0").slice(0, -1)).toEqual([...texts, "yes", "", "", "0"]);
  expect(() => scriptCommand(script, {})).toThrow("its input v0");
});

test("the check names each way in which a script and its wrapper disagree", async () => {
  const wrapper = (script: string, inputs: string): string =>
    `import { scriptCommand } from ${JSON.stringify(join(PROJECT_ROOT, "src/os/shell.ts"))};
    import script from "./sh/${script}.sh";
    scriptCommand(script, ${inputs});`;
  const { machine, folder } = withFiles({
    "package.json": '{ "type": "module" }',
    "sh/library.sh": ': "${place?}"\necho "$place"\n',
    "sh/good.sh": ': "${name?}"\n. ./library.sh\necho "$name"\n',
    "sh/undeclared.sh": 'echo "$stray"\n',
    "sh/unread.sh": ': "${idle?}"\necho\n',
    "right.ts": wrapper("good", '{ name: "", place: "" }'),
    "too-few.ts": wrapper("good", '{ name: "" }'),
    "too-many.ts": wrapper("good", '{ name: "", place: "", extra: "" }'),
  });
  const check = ["node_modules/.bin/jiti", "scripts/check-shell.ts"].map((path) => join(PROJECT_ROOT, path));
  const { exitCode, stdout } = await machine.run([...check, folder]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/undeclared\.sh.*stray is referenced but not assigned/);
  expect(stdout).toMatch(/unread\.sh: the input idle is declared but never read/);
  expect(stdout).toMatch(/too-few\.ts.*place/);
  expect(stdout).toMatch(/too-many\.ts.*extra/);
  expect(stdout).not.toMatch(/right\.ts|good\.sh|library\.sh/);
});
