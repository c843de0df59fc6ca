import { existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellLine } from "../../src/os/shell.ts";
import { CREW_BIN, type Machine, writeFile } from "../support/machine.ts";
import { useNewcomer } from "./newcomer.ts";

async function startWizard(machine: Machine, ...args: string[]) {
  const line = `${shellLine([process.execPath, CREW_BIN, "init", ...args])}; echo "exit $?"; sleep 600`;
  await machine.tmux("new-session", "-d", "-s", "wizard", "-x", "100", "-y", "40", "/bin/sh", "-c", line);
  const screen = async () => (await machine.tmux("capture-pane", "-p", "-J", "-S", "-200", "-t", "wizard")).stdout;
  const shows = (text: string | RegExp) => expect.poll(screen, { timeout: 30_000 }).toMatch(text);
  return {
    screen,
    shows,
    /** Waits until this is the open question, then presses the keys. */
    async answer(question: string, ...keys: string[]) {
      await shows(new RegExp(`[◆*]  .*${question}`));
      await machine.tmux("send-keys", "-t", "wizard", ...keys);
    },
  };
}

test("a newcomer pastes a key, presses Enter, and has a working agent", async () => {
  const states = {
    Ideas: "backlog",
    Ready: "unstarted",
    "Code review": "started",
    Doing: "started",
    Shipped: "completed",
  };
  const { machine, linear, keyFile, config } = await useNewcomer({ states });
  const wizard = await startWizard(machine, "--api-url", linear.url);

  await wizard.answer("Paste a Linear API key", "lin_api_mistyped", "Enter");
  await wizard.shows("Linear does not accept that key");
  await wizard.answer("Paste a Linear API key", linear.apiKey, "Enter");
  await wizard.answer("Which Linear project", "Enter");
  for (const question of [
    "From which status",
    "agent is working",
    "ready for review",
    "it is done",
    "holds your clones",
    "which repositories",
  ]) {
    await wizard.answer(question, "Enter");
  }
  await wizard.answer("review each change", "Down", "Enter");
  await wizard.answer("Create the labels agent-claude, agent-any", "Enter");
  await wizard.shows("exit 0");

  expect(await wizard.screen()).not.toContain("lin_api");
  expect(await wizard.screen()).toMatch(/claude has no login[\s\S]*crew new "<task>"/);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  expect(linear.labelNames().sort()).toEqual(["agent-any", "agent-claude"]);
  expect(await config()).toMatchObject({
    linear: { statuses: { todo: "Ready", inProgress: "Doing", inReview: "Code review", done: "Shipped" } },
    workspace: { projectDir: join(machine.home, "dev"), knownRepositories: ["acme/shop"] },
    team: { reviewer: { agent: "claude" } },
  });
  expect((await machine.crew("new", "Say hello @@hang")).all).toContain("ENG-1 is working");
  expect(linear.statusOf("ENG-1")).toBe("Doing");
  await machine.crew("cleanup", "ENG-1");
});

test("Ctrl-C at the last question leaves no key, config or label", async () => {
  const { machine, linear, configDir } = await useNewcomer();
  const statuses = ["--todo", "todo", "--in-progress", "in progress", "--in-review", "In Review", "--done", "Done"];
  const answers = ["--project", "Shop", "--repo", "dev/acme/shop", "--reviewer", "none", ...statuses];
  const wizard = await startWizard(machine, "--api-url", linear.url, ...answers);
  await wizard.answer("Paste a Linear API key", linear.apiKey, "Enter");
  await wizard.answer("Create the labels", "C-c");
  await wizard.shows(/Nothing was written[\s\S]*exit 1/);
  expect(existsSync(configDir)).toBe(false);
  expect(linear.labelNames()).toEqual([]);
});

test("Enter keeps an existing config", async () => {
  const { machine, configPath } = await useNewcomer();
  writeFile(configPath, "// mine");
  const wizard = await startWizard(machine);
  await wizard.answer("exists. Replace it", "Enter");
  await wizard.shows("exit 2");
  expect(readFileSync(configPath, "utf8")).toBe("// mine");
});

test("with Markdown tickets and no clone, it asks for a repository until it gets one", async () => {
  const { machine, repository, config } = await useNewcomer();
  renameSync(repository.projectDir, join(machine.root, "away"));
  const wizard = await startWizard(machine);
  await wizard.answer("Where are your tickets", "Down", "Enter");
  await wizard.answer("holds the tickets", "Enter");
  await wizard.answer("holds your clones", "~/code", "Enter");
  await wizard.answer("There is no clone in ~/code", "what?", "Enter");
  await wizard.shows("what? does not name a repository");
  await wizard.answer("There is no clone in ~/code", `file://${repository.remote}`, "Enter");
  await wizard.answer("review each change", "Enter");
  await wizard.shows("exit 0");
  expect((await config()).workspace.knownRepositories).toEqual(["acme/shop"]);
  expect(existsSync(join(machine.home, "code/acme/shop/README.md"))).toBe(true);
});

test("a long list of clones is searched by typing", async () => {
  const { machine, repository } = await useNewcomer();
  for (let count = 0; count < 12; count++) writeFile(join(repository.projectDir, `aaa${count}/.git/HEAD`), "");
  const wizard = await startWizard(machine, "--tickets", "t", "--reviewer", "none", "--dry-run");
  await wizard.answer("holds your clones", "Enter");
  await wizard.answer("which repositories", "shop");
  await wizard.shows("1 match");
  await wizard.answer("which repositories", "Tab", "Enter");
  await wizard.shows(/"acme\/shop",[\s\S]*exit 0/);
});

test("a repository with gates is offered a try, and one that fails is not called ready", async () => {
  const { machine, linear, repository } = await useNewcomer();
  await repository.push({ Makefile: "test:\n\tfalse\n" });
  machine.env.LINEAR_API_KEY = linear.apiKey;
  const statuses = ["--todo", "Todo", "--in-progress", "In Progress", "--in-review", "In Review", "--done", "Done"];
  const answers = ["--project", "Shop", "--repo", "dev/acme/shop", "--reviewer", "none", "--labels", "--store-key"];
  const wizard = await startWizard(machine, "--api-url", linear.url, ...answers, ...statuses);

  await wizard.answer("Try the install and gates of acme/shop", "Enter");

  await wizard.shows(/FAIL +gate test: red.*Mend what failed above.*crew repos try.*exit 1/s);
});
