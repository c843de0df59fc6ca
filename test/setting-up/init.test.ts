import { existsSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { useNewcomer } from "./newcomer.ts";

const eventsOf = ({ stdout }) => stdout.split("\n").map((line) => JSON.parse(line));

test("flags answer everything, and --json gives events that never hold the key", async () => {
  const { machine, linear, init, config, keyFile, configPath } = await useNewcomer();
  machine.program("cursor-agent", "#!/bin/sh\necho 1.0\n");
  const url = "https://linear.app/acme/project/old-name-5152195762f3/overview";
  const result = await init(
    "--json",
    "--project",
    url,
    "--repo",
    "dev/acme/shop",
    "--agent",
    "Claude",
    "--reviewer",
    "cursor",
    "--labels",
  );

  expect(result.exitCode, result.all).toBe(0);
  expect(eventsOf(result).slice(-2)).toMatchObject([
    { event: "checks", ok: true },
    { event: "next", config: configPath },
  ]);
  expect(result.all + readFileSync(configPath, "utf8")).not.toContain(linear.apiKey);
  expect(readFileSync(keyFile, "utf8")).toBe(`${linear.apiKey}\n`);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  expect(linear.labelNames().sort()).toEqual(["agent-any", "agent-claude", "agent-cursor"]);
  expect((await config()).models.definitions.cursor.cmd).toBe("cursor-agent");

  const whoami = await machine.crew("whoami", "--json");
  expect(JSON.parse(whoami.stdout)).toMatchObject({
    linear: { name: "Me", workspace: "Acme", keySource: keyFile },
    git: "Test <test@example.com>",
  });
  machine.env.LINEAR_API_KEY = linear.apiKey;
  const plain = await machine.crew("whoami");
  expect(plain.stdout).toMatch(/Key from +LINEAR_API_KEY/);
  expect(whoami.all + plain.all).not.toContain(linear.apiKey);
});

test("without a terminal, a missing or wrong answer names its flag and nothing is written", async () => {
  const { machine, linear, init, configDir } = await useNewcomer();
  const cases: [Promise<{ exitCode?: number; all?: string }>, RegExp][] = [
    [machine.crew("init"), /--tracker <kind> \(linear, markdown\)/],
    [machine.crew("init", "--yes", "--api-url", linear.url), /--key-stdin/],
    [
      machine.crew("init", "--api-url", linear.url, "--key-file", linear.apiKey),
      /^crew: --key-file names no file\. [^_]*$/,
    ],
    [machine.crew("init", "--api-url", "nonsense"), /--api-url must be an https URL/],
    [init(), /--project/],
    [init("--project", "Shop"), /--project-dir/],
    [init("--project", "Shop", "--repo", "dev/acme/shop", "--reviewer", "none"), /--labels or --no-labels/],
    [init("--yes", "--todo", "Ready"), /--todo Ready is not a choice.*Backlog, Todo/],
    [init("--yes", "--done", "Todo"), /--done Todo is not a choice/],
    [init("--yes", "--tickets", "t"), /both Linear and Markdown/],
    [init("--yes", "--repo", "nowhere"), /There is no .*nowhere/],
  ];
  for (const [running, message] of cases)
    expect(await running).toMatchObject({ exitCode: 2, all: expect.stringMatching(message) });
  expect(eventsOf(await init("--json")).at(-1)).toMatchObject({
    event: "error",
    message: expect.stringContaining("--project"),
  });
  expect(existsSync(configDir)).toBe(false);
});

test("a dry run shows the config and changes nothing", async () => {
  const { linear, init, configDir } = await useNewcomer();
  const { stdout, exitCode } = await init("--yes", "--dry-run");
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/projectSlug: "shop-5152195762f3"[\s\S]*Would store the key[\s\S]*Would create the labels/);
  expect([existsSync(configDir), linear.labelNames()]).toEqual([false, []]);
});

test("only --force replaces a config or a stored key, and every old one is kept", async () => {
  const { init, configPath, keyFile } = await useNewcomer();
  writeFile(keyFile, "old key", 0o600);
  expect((await init("--yes")).all).toContain("linear-key exists");
  writeFile(configPath, "// first");
  expect((await init("--yes")).all).toContain("config.ts exists");
  await init("--yes", "--force");
  writeFile(configPath, "// second");
  expect((await init("--yes", "--force")).exitCode).toBe(0);
  const kept = [`${keyFile}.bak`, `${configPath}.bak`, `${configPath}.bak2`].map((path) => readFileSync(path, "utf8"));
  expect(kept).toEqual(["old key", "// first", "// second"]);
  expect(statSync(`${keyFile}.bak`).mode & 0o777).toBe(0o600);
});

test("odd status names and folders stay text in the config", async () => {
  const todo = 'Re"ady\\ ${process.exit(3)} */ `x` \u2028é';
  const { machine, init, config, repository } = await useNewcomer({
    states: { [todo]: "unstarted", Doing: "started", Done: "completed" },
  });
  const projectDir = join(machine.home, `it's "my" $dir`);
  renameSync(repository.projectDir, projectDir);
  const result = await init("--yes");
  expect(result.exitCode, result.all).toBe(0);
  expect(await config()).toMatchObject({
    linear: { statuses: { todo, inProgress: "Doing" } },
    workspace: { projectDir },
  });
});

test.each([
  ["directly in the home folder", "home/shop", []],
  ["outside projectDir", "elsewhere/my shop", ["--project-dir", "~/dev"]],
])("the sample ticket starts only by name, and is delivered from a clone %s", async (_, folder, flags) => {
  const { machine, repository } = await useNewcomer();
  const clone = join(machine.root, folder);
  mkdirSync(join(clone, ".."), { recursive: true });
  renameSync(repository.clone, clone);
  const result = await machine.crew("init", "--yes", "--tracker", "markdown", "--repo", clone, ...flags);
  expect(result.exitCode, result.all).toBe(0);

  await machine.crew("run");
  expect(existsSync(join(machine.stateDir, "runs/sample-1.json"))).toBe(false);
  const ticket = join(machine.home, "tickets/SAMPLE-1.md");
  writeFile(ticket, `${readFileSync(ticket, "utf8")}@@commit\n`);
  const started = await machine.crew("run", "--ticket", "SAMPLE-1");
  expect(started.exitCode, started.all).toBe(0);
  await expect.poll(async () => (await machine.crew("run")).all, { timeout: 30_000 }).toContain("in-review");
  expect(await machine.git(repository.remote, "branch")).toContain("sample-1");
  const cleaned = await machine.crew("cleanup", "SAMPLE-1");
  expect(cleaned.exitCode, cleaned.all).toBe(0);
});
