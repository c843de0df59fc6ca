import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hidePrograms, REAL_AGENTS } from "../setting-up/newcomer.ts";
import { startFakeGithub } from "../support/fake-github.ts";
import { writeFile } from "../support/machine.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";

const failures = ({ stdout }) => JSON.parse(stdout).checks.filter(({ result }) => result === "fail");

test("doctor passes on a working set-up, and says that gating is off without codexbar", async () => {
  const rig = await useRig();
  const { exitCode, stdout } = await rig.crew("doctor");
  expect(exitCode, stdout).toBe(0);
  expect(stdout).toMatch(/warn .*codexbar/);
});

test("doctor reports every failure at once, each with a remedy", async () => {
  const rig = await useRig({
    config: {
      linear: { statuses: { inProgress: "Doing" } },
      workspace: { knownRepositories: ["acme/shop", "acme/gone"] },
      models: { definitions: { scripted: { cmd: "A=1 env B=2 no-such-agent" } } },
      workspaceKind: "cmux",
    },
  });
  rig.machine.program("bwrap", "#!/bin/sh\nexit 1\n");

  const result = await rig.crew("doctor", "--json");

  expect(result.exitCode).toBe(1);
  const text = JSON.stringify(failures(result));
  for (const cause of ["Doing", "acme/gone", "no-such-agent", "cmux", "bubblewrap"]) expect(text).toContain(cause);
  expect(failures(result).filter(({ remedy }) => !remedy)).toEqual([]);
});

test("doctor explains a wrong key and a missing config", async () => {
  const rig = await useRig();
  rig.machine.env.LINEAR_API_KEY = "lin_api_wrong";
  expect(JSON.stringify(failures(await rig.crew("doctor", "--json")))).toContain("LINEAR_API_KEY");
  rmSync(rig.configPath);
  expect(failures(await rig.crew("doctor", "--json"))).toMatchObject([
    { name: "config", remedy: expect.stringContaining("crew init") },
  ]);
});

const doctor = async (rig, ...flags) => JSON.parse((await rig.crew("doctor", "--json", ...flags)).stdout);
const named = ({ checks }, name) => checks.find((check) => check.name.startsWith(name));

test("a missing built-in model fails only when it is the default or on the team; logins are looked for", async () => {
  const rig = await useRig();
  hidePrograms(rig.machine, REAL_AGENTS);
  installClaude(rig.machine);
  const unused = await doctor(rig, "--offline");
  expect([unused.ok, named(unused, "model codex").result, named(unused, "model claude login").result]).toEqual([
    true,
    "warn",
    "warn",
  ]);
  rig.configure({ team: { reviewer: { agent: "codex" } } });
  expect(named(await doctor(rig, "--offline"), "model codex (reviewer)").result).toBe("fail");
  rig.configure({ team: undefined, models: { default: "codex" } });
  expect(named(await doctor(rig, "--offline"), "model codex (default)").result).toBe("fail");
});

test("the push is a dry run without hooks; it and gh are tried only when delivery needs them", async () => {
  const rig = await useRig();
  const { clone, remote } = rig.repository;
  for (const hook of [`${clone}/.git/hooks/pre-push`, `${remote}/hooks/pre-receive`]) {
    writeFile(hook, `#!/bin/sh\ntouch ${rig.probe}/hooked\n`, 0o755);
  }
  const plain = await doctor(rig);
  expect([named(plain, "push").result, named(plain, "gh")]).toEqual(["pass", undefined]);
  expect([rig.probed("hooked"), await rig.machine.git(remote, "branch")]).toEqual([undefined, "* main"]);

  const served = await (await startFakeGithub(rig.machine)).serve(rig.repository);
  served.permission = "READ";
  await rig.machine.git(clone, "config", "remote.origin.pushurl", join(rig.machine.root, "gone"));
  const refused = await rig.crew("doctor", "--json");
  expect(failures(refused).map(({ name }) => name)).toEqual(["push to acme/shop", "github.com/acme/shop"]);
  rig.configure({ delivery: "branch" });
  expect((await doctor(rig)).ok).toBe(true);
});

test("--offline asks no server, also with --fix, and still finds a missing clone", async () => {
  const rig = await useRig({ config: { workspace: { knownRepositories: ["acme/shop", "acme/gone"] } } });
  const github = await startFakeGithub(rig.machine);
  await github.serve(rig.repository);
  rig.machine.program("codexbar", `#!/bin/sh\ntouch ${rig.probe}/asked\n`);
  rig.machine.program("npx", `#!/bin/sh\ntouch ${rig.probe}/asked\n`);
  rig.configure({ models: { definitions: { claude: { cmd: "npx @anthropic-ai/claude-code" } } } });
  for (const side of ["uploadpack", "receivepack"]) {
    await rig.machine.git(rig.repository.clone, "config", `remote.origin.${side}`, `touch ${rig.probe}/asked; false`);
  }
  expect(failures(await rig.crew("doctor", "--json", "--offline", "--fix"))).toMatchObject([
    { name: "repository acme/gone" },
  ]);
  expect([rig.linear.requests, github.requests, rig.probed("asked")]).toEqual([[], [], undefined]);
});

test("an old git, no git identity and an unreadable key file hide nothing else", async () => {
  const rig = await useRig({ config: { linear: { apiKeyFile: "~/dev" } } });
  delete rig.machine.env.LINEAR_API_KEY;
  const git = (await rig.machine.run(["sh", "-c", "command -v git"])).stdout;
  rig.machine.program("git", `#!/bin/sh\n[ "$1" = --version ] && echo git version 2.25.1 || exec ${git} "$@"\n`);
  rmSync(join(rig.machine.home, ".gitconfig"));
  const result = await rig.crew("doctor", "--json");
  expect(failures(result).map(({ name }) => name)).toEqual(["Linear key file", "Linear key", "git", "git identity"]);
  expect(failures(result)[0].remedy).toContain("linear.apiKeyFile");
  expect(named(JSON.parse(result.stdout), "repository").result).toBe("pass");
});

test("--fix mends the key file's mode and the labels, and a dry run does not", async () => {
  const rig = await useRig({ config: { linear: { apiKeyFile: "~/key" } } });
  delete rig.machine.env.LINEAR_API_KEY;
  const key = writeFile(join(rig.machine.home, "key"), rig.linear.apiKey, 0o644);
  expect(await doctor(rig, "--fix", "--dry-run")).toMatchObject({ ok: false, fixes: [{ result: "planned" }] });
  expect(statSync(key).mode & 0o777).toBe(0o644);
  expect(await doctor(rig, "--fix")).toMatchObject({ ok: true, fixes: [{ result: "done" }, { result: "done" }] });
  expect(rig.linear.labelNames()).toEqual(expect.arrayContaining(["agent-scripted", "agent-any"]));
  expect((await rig.crew("doctor", "--fix")).stdout).toContain("nothing that --fix can mend");
});

test("--fix makes missing folders, and installs missing programs with a stand-in package manager", async () => {
  const rig = await useRig({ config: { linear: undefined, tickets: { directory: "~/tickets" } } });
  const { machine } = rig;
  const tmux = (await machine.run(["sh", "-c", "command -v tmux"])).stdout;
  hidePrograms(machine, [...REAL_AGENTS, "tmux", "apt-get", "sudo"]);
  machine.env.CREW_SETUP_SYSTEM_PATH = "";
  machine.program("sudo", '#!/bin/sh\n[ "$1" = -n ] || exec "$@"\n');
  const manager = machine.program(
    "apt-get",
    `#!/bin/sh\necho "$@" >>${rig.probe}/apt\nln -sf ${tmux} "$(dirname "$0")/tmux"\n`,
  );
  expect((await rig.crew("doctor", "--fix", "--dry-run")).stdout).toMatch(
    /Would make the folder .*tickets.\nWould install tmux/,
  );
  expect(existsSync(join(manager, "../tmux"))).toBe(false);
  expect((await doctor(rig, "--fix")).ok).toBe(true);
  expect(readFileSync(join(rig.probe, "apt"), "utf8")).toMatch(/install .* tmux/);
});
