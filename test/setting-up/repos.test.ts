import { existsSync, lstatSync, readFileSync, realpathSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withRepository } from "../../src/app/repos/list-edit.ts";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { createRepository } from "../support/repository.ts";
import { useMachine } from "../support/use-machine.ts";

const configWith = (list: string) =>
  `// knownRepositories: ["not/this"]\nexport default { tickets: { directory: "t" }, workspace: { projectDir: "~/dev", knownRepositories: ${list} } };\n`;

async function useConfig(source = configWith('["other"]')) {
  const machine = useMachine();
  const repository = await createRepository(machine);
  const path = writeFile(join(machine.home, ".config/groundcrew/config.ts"), source);
  return { machine, repository, path, text: () => readFileSync(path, "utf8") };
}

test.each([
  ['["a"]', '["a", "n"]'],
  ["[ 'a' /* ] */ ]", "[ 'a', 'n' /* ] */ ]"],
  ['[\n    "a", // ours ]\n    // "b",\n  ]', '[\n    "a", // ours ]\n    // "b",\n    "n",\n  ]'],
  ['[\r\n\t"a" // it\'s\r\n]', '[\r\n\t"a", // it\'s\r\n\t"n"\r\n]'],
  ['[...["a"]]', '[...["a"], "n"]'],
])("the list %j keeps its style", (before, after) => {
  expect(withRepository(configWith(before), "n")).toBe(configWith(after));
});

test("whatever the layout, an edit adds the entry and removes nothing", () => {
  const gap = fc
    .array(fc.constantFrom(" ", "\n", "\r\n", "\t", "/* ], ' */", '// "]\n'), { maxLength: 3 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(
      fc.array(fc.tuple(gap, fc.string(), gap), { minLength: 1 }),
      fc.boolean(),
      gap,
      (entries, comma, end) => {
        const list = entries.map(([before, name, after]) => before + JSON.stringify(name) + after).join(",");
        const source = `({ knownRepositories: [${list}${comma ? "," : ""}${end}] })`;
        const edited = withRepository(source, "new");
        expect(new Function(`return ${edited}`)().knownRepositories).toEqual([
          ...entries.map(([, name]) => name),
          "new",
        ]);
        let kept = 0;
        for (const character of edited) if (character === source[kept]) kept += 1;
        expect(kept).toBe(source.length);
      },
    ),
  );
});

test("add edits a linked config in place, once, and list shows the result", async () => {
  const machine = useMachine();
  const { clone } = await createRepository(machine, "acme/shop", { "src/a.txt": "" });
  const real = writeFile(join(machine.home, "dotfiles/crew.ts"), `\ufeff${configWith('["other"]')}`, 0o640);
  const path = join(writeFile(join(machine.home, ".config/groundcrew/.keep"), ""), "../config.ts");
  symlinkSync(real, path);

  expect((await machine.crew("repos", "add", clone, "--dry-run")).stdout).toContain("Would add acme/shop");
  expect(readFileSync(real, "utf8")).not.toContain("acme/shop");
  expect((await machine.crew("repos", "add", join(clone, "src"))).stdout).toContain("Added acme/shop");
  expect((await machine.crew("repos", "add", "acme/shop")).stdout).toContain("already");

  expect(readFileSync(real, "utf8")).toBe(`\ufeff${configWith('["other", "acme/shop"]')}`);
  expect([lstatSync(path).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect(JSON.parse((await machine.crew("repos", "list", "--json")).stdout).repositories).toMatchObject([
    { name: "other", cloned: false },
    { name: "acme/shop", cloned: true, path: clone, runs: 0 },
  ]);
  expect((await machine.crew("repos")).stdout).toMatch(/other .* not cloned/);
});

test.each(['"a,b".split(",")', '["a", "b"].slice(0, 1)', '["a"].map((name) => `x/${name}`)'])(
  "a list written as %s is left alone, and the line to add is printed",
  async (list) => {
    const { machine, repository, text } = await useConfig(configWith(list));
    const result = await machine.crew("repos", "add", repository.upstream);
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('\n  "shop",') });
    expect(text()).toBe(configWith(list));
    expect(existsSync(join(repository.projectDir, "shop"))).toBe(false);
  },
);

test("a clone outside projectDir is linked; what is no usable clone is refused", async () => {
  const { machine, repository, text } = await useConfig();
  expect((await machine.crew("repos", "add", repository.upstream)).stdout).toContain("Linked");
  expect(realpathSync(join(repository.projectDir, "shop"))).toBe(repository.upstream);

  await machine.git(repository.clone, "worktree", "add", "--quiet", join(machine.root, "linked"));
  await machine.git(machine.root, "init", "--quiet", "lonely");
  await machine.git(machine.root, "clone", "--quiet", repository.remote, "second/shop");
  const refusals = {
    linked: "linked worktree",
    lonely: "no remote named origin",
    bin: "not a git clone",
    "second/shop": "already at",
  };
  for (const [folder, cause] of Object.entries(refusals)) {
    expect(await machine.crew("repos", "add", join(machine.root, folder))).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(text()).toBe(configWith('["other", "shop"]'));
});

test("a clone known through a link is not added twice, and a home of dotfiles is not taken for a folder's clone", async () => {
  const { machine, repository, text } = await useConfig();
  symlinkSync(repository.upstream, join(repository.projectDir, "other"));
  expect((await machine.crew("repos", "add", repository.upstream)).stdout).toContain("other is already");
  await machine.git(machine.home, "init", "--quiet");
  expect((await machine.crew("repos", "add", "dev/acme")).stderr).toContain("not a git clone");
  expect(text()).toBe(configWith('["other"]'));
});

test("clone takes owner/repo, and a failed one changes nothing", async () => {
  const { machine, text } = await useConfig(configWith('["other"]').replace("~/dev", "~/code"));
  await machine.git(
    machine.root,
    "config",
    "--global",
    `url.file://${machine.root}/remotes/.insteadOf`,
    "https://github.com/",
  );
  expect((await machine.crew("repos", "clone", "acme/gone")).exitCode).toBe(1);
  for (const bad of ["shop", "../shop", "a/b/c"])
    expect((await machine.crew("repos", "clone", bad)).exitCode, bad).toBe(2);
  expect((await machine.crew("repos", "clone", "acme/shop", "--dry-run")).stdout).toContain(
    "Would clone https://github.com/acme/shop.git",
  );
  expect(existsSync(join(machine.home, "code/acme/shop"))).toBe(false);
  expect((await machine.crew("repos", "clone", "acme/shop")).exitCode).toBe(0);
  expect(existsSync(join(machine.home, "code/acme/shop/README.md"))).toBe(true);
  expect(text()).toContain('["other", "acme/shop"]');
});

test("check needs no config, runs nothing, and names each bad command", async () => {
  const machine = useMachine();
  const check = () => machine.crew("repos", "check", "--json").then(({ stdout }) => JSON.parse(stdout));
  expect(await check()).toMatchObject({ ok: true, checks: [{ result: "warn" }] });
  writeFile(join(machine.home, ".crew.yml"), "");
  expect(await check()).toMatchObject({ ok: false, checks: [{ remedy: "Rename it to .crew.yaml." }] });

  const file = writeFile(
    join(machine.home, ".crew.yaml"),
    `\ufeffinstall: touch ~/ran\r\ngates:\r\n  lint: echo "open\r\n  test: if true\r\n`,
  );
  const { checks } = await check();
  expect(checks.map(({ name, result }) => `${name} ${result}`)).toEqual([
    ".crew.yaml pass",
    "install pass",
    "gate lint fail",
    "gate test fail",
  ]);
  expect(existsSync(join(machine.home, "ran"))).toBe(false);

  for (const [text, cause] of [
    ["instal: x", "did you mean install"],
    ["#".repeat(2_000_000), "larger than 64 KiB"],
  ]) {
    writeFile(file, text);
    expect(await machine.crew("repos", "check", file)).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining(cause),
    });
  }
});

test("detect proposes a file that check accepts, and never overwrites one", async () => {
  const machine = useMachine();
  const file = join(machine.home, ".crew.yaml");
  writeFile(join(machine.home, "package.json"), JSON.stringify({ scripts: { test: "vitest", lint: "biome" } }));
  writeFile(join(machine.home, "pnpm-lock.yaml"), "");
  const proposed = JSON.parse((await machine.crew("repos", "detect", "--json", "--write", "--dry-run")).stdout);
  expect(proposed).toMatchObject({ install: "pnpm install --frozen-lockfile", gates: { lint: "pnpm run lint" } });
  expect(existsSync(file)).toBe(false);

  await machine.crew("repos", "detect", "--write");
  expect((await machine.crew("repos", "check")).stdout).toContain("ok    gate test: pnpm run test");
  writeFile(file, "# mine");
  expect((await machine.crew("repos", "detect", "--write")).exitCode).toBe(2);
  expect(readFileSync(file, "utf8")).toBe("# mine");
});

test("the schema check notices drift", async () => {
  const machine = useMachine();
  const shipped = readFileSync(join(PROJECT_ROOT, "crew.schema.json"), "utf8");
  const check = (text: string) =>
    machine.run(
      [
        join(PROJECT_ROOT, "node_modules/.bin/jiti"),
        "scripts/check-schema.ts",
        writeFile(join(machine.root, "s.json"), text),
      ],
      { cwd: PROJECT_ROOT },
    );
  expect((await check(shipped)).exitCode).toBe(0);
  expect((await check(shipped.replace('"copy"', '"copies"'))).stdout).toContain("differs");
});
