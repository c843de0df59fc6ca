import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import which from "which";
import { textOnPort } from "../support/loopback.ts";
import { writeFile } from "../support/machine.ts";
import { installCmux } from "../support/stand-ins/cmux.ts";
import { installSafehouse } from "../support/stand-ins/safehouse.ts";
import { useRig } from "../support/use-rig.ts";

const AWKWARD = "-n 'single' \"double\" $(touch pwned) `id` \\n {{title}} $& ; #{pane_id} 日本語\r\n\ttab\n\n";
const BARE_PROMPT = { prompts: { initial: "{{title}}|{{description}}" } };

test("ticket text reaches the agent byte for byte, with fish as the login shell", async () => {
  const rig = await useRig({ config: BARE_PROMPT });
  rig.machine.env.SHELL = which.sync("fish");
  writeFile(`${rig.machine.home}/.tmux.conf`, `set -g default-shell ${rig.machine.env.SHELL}\nset -g base-index 5\n`);
  const description = `In acme/shop ${"x".repeat(20_000)} ${AWKWARD}`;
  const id = rig.addTicket({ title: AWKWARD, description });

  await rig.crew("run");

  await expect.poll(() => rig.prompts(id)).toEqual([`${AWKWARD}|${description}`]);
  expect(existsSync(`${rig.worktree(id)}/pwned`)).toBe(false);
});

test("a prompt too long for an argument, and the ticket's images, can be read in the sandbox", async () => {
  const rig = await useRig({ config: BARE_PROMPT });
  const description = `In acme/shop ![shot](${rig.linear.addUpload("picture bytes")}) ${"é".repeat(200_000)}`;
  const id = rig.addTicket({ title: "Long", description });
  const named = (text) => `$(printf %s "${text}" | grep -o '${rig.machine.stateDir}[^ ]*[a-z0-9]' | tail -n 1)`;
  rig.script(id, [
    `cat "${named("$2")}" >${rig.probe}/whole; cat "${named(`$(tail -n 1 ${rig.probe}/whole)`)}" >${rig.probe}/image`,
  ]);

  await rig.crew("run");

  await expect.poll(() => rig.probed("image")).toBe("picture bytes");
  expect(rig.probed("whole").startsWith(`Long|${description}`)).toBe(true);
});

test("the install step runs first, confined, and alone sees the build secrets", async () => {
  const rig = await useRig({
    files: {
      ".crew.yaml": 'install: echo "$NPM_TOKEN" > installed; touch ../escaped; true\ncopy: [.env]\n',
      ".gitignore": ".env\ninstalled\n",
    },
  });
  Object.assign(rig.machine.env, { NPM_TOKEN: "build-secret", UNRELATED: "private" });
  writeFile(`${rig.repository.clone}/.env`, "A=1");
  const id = rig.addTicket();
  rig.script(id, [`{ cat installed .env; echo; env; } >${rig.probe}/tmp; mv ${rig.probe}/tmp ${rig.probe}/seen`]);

  expect((await rig.crew("run")).exitCode).toBe(0);

  await expect.poll(() => rig.probed("seen")).toMatch(/^build-secret\nA=1\n/);
  expect(rig.probed("seen")).not.toMatch(/NPM_TOKEN|LINEAR|UNRELATED|TMUX/);
  expect(existsSync(`${rig.repository.projectDir}/acme/escaped`)).toBe(false);
  const leaks = await rig.machine.run(["grep", "-rlE", `build-secret|${rig.linear.apiKey}`, rig.machine.stateDir]);
  expect(leaks.stdout).toBe("");
});

test("a failed install starts no agent, keeps its output, and runs again on a retry", async () => {
  const rig = await useRig({
    files: { ".crew.yaml": "install: echo no such package $NPM_TOKEN; exit 3\n" },
    config: { orchestrator: { retryDelaySeconds: 60 } },
  });
  rig.machine.env.NPM_TOKEN = "build-secret";
  const id = rig.addTicket();

  expect((await rig.crew("run")).exitCode).toBe(1);

  expect(await rig.status(id)).toMatchObject({
    state: "failed",
    lastFailure: { exitCode: 3, output: "no such package [redacted]" },
  });
  expect((await rig.crew("logs", id)).stdout).toContain("no such package");
  expect([rig.prompts(id), await rig.windows(), rig.linear.statusOf(id)]).toEqual([[], [], "Todo"]);
  expect(existsSync(rig.worktree(id))).toBe(false);
  expect(await rig.machine.git(rig.repository.clone, "branch", "--list", rig.branch(id))).toBe("");

  await rig.repository.push({ ".crew.yaml": `install: echo again >${rig.probe}/install\n` });
  expect(await rig.stateAfterPass(id)).toBe("working");
  expect(rig.probed("install")).toBe("again");
  expect(rig.linear.comments(id)).toHaveLength(1);
});

test("an install that never ends is stopped at its limit", async () => {
  const rig = await useRig({
    files: { ".crew.yaml": "install: sleep 600\n" },
    config: { orchestrator: { installTimeoutMinutes: 0.01, retryDelaySeconds: 60 } },
  });
  const id = rig.addTicket();
  expect((await rig.crew("run")).exitCode).toBe(1);
  expect(rig.record(id).reason).toContain("installTimeoutMinutes");
});

test("the agent can touch its worktree and nothing else of the machine", async () => {
  const rig = await useRig();
  const { machine, repository } = rig;
  const server = createServer((_, response) => response.end("reached")).listen(0, "127.0.0.1");
  machine.onDispose(() => server.close());
  await once(server, "listening");
  writeFile(`${machine.home}/diary`, "private");
  const [other, id] = [rig.addTicket(), rig.addTicket()];
  const tries = {
    worktree: "touch mine",
    home: `cat ${machine.home}/diary`,
    clone: `touch ${repository.clone}/.git/objects/planted`,
    other: `touch ${rig.worktree(other)}/planted`,
    records: `ls ${machine.stateDir}/runs`,
    tmux: `tmux -S ${machine.root}/tmux-${process.getuid()}/default list-windows`,
    loopback: `curl -fsS --max-time 5 --noproxy '*' http://127.0.0.1:${server.address().port}`,
    unlisted: "curl -fsS --max-time 5 https://unlisted.invalid",
  };
  const lines = Object.entries(tries).map(([name, command]) => `${command} >/dev/null 2>&1 && echo ${name}`);
  rig.script(id, [`{ ${lines.join("\n")}\n} >${rig.probe}/tmp; mv ${rig.probe}/tmp ${rig.probe}/allowed`]);

  await rig.crew("run");

  await expect.poll(() => rig.probed("allowed")).toBe("worktree");
  await expect.poll(async () => (await rig.crew("status")).stdout).toContain("denied: unlisted.invalid");
  expect((await rig.crew("allow", "https://Unlisted.invalid/page")).stdout).toContain("Added unlisted.invalid");
});

test("each run's dev server is reachable on its own port, which survives a restart", async () => {
  const rig = await useRig();
  const ids = [rig.addTicket(), rig.addTicket()];
  rig.script("any", [
    `exec node -e 'require("http").createServer((_, r) => r.end(process.env.CREW_TICKET)).listen(process.env.CREW_PORT, "127.0.0.1")'`,
  ]);
  await rig.crew("run");
  const ports = ids.map((id) => rig.record(id).ports.first);
  const answers = () => Promise.all(ports.map(textOnPort));
  await expect.poll(answers).toEqual(ids);

  await rig.machine.tmux("kill-server");
  await expect.poll(async () => (await rig.crew("run")) && rig.prompts(ids[0]).length).toBe(2);
  await expect.poll(answers).toEqual(ids);
});

test("without a working sandbox, crew refuses before it claims or makes anything", async () => {
  const rig = await useRig();
  rig.machine.program("bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n");
  const id = rig.addTicket();

  const result = await rig.crew("run");

  expect(result.exitCode).toBe(1);
  expect(result.stderr).toContain("apparmor");
  expect(readdirSync(`${rig.repository.projectDir}/acme`)).toEqual(["shop"]);
  expect([rig.prompts(id), rig.linear.comments(id), rig.linear.statusOf(id)]).toEqual([[], [], "Todo"]);
});

test("a missing agent or terminal is named, and no worktree is made", async () => {
  const rig = await useRig({ config: { models: { definitions: { scripted: { cmd: "env A=1 no-such-agent" } } } } });
  const id = rig.addTicket();
  expect(await rig.crew("run")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("models.definitions.scripted.cmd"),
  });
  rig.configure({ workspaceKind: "cmux" });
  expect(await rig.crew("run")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("cmux") });
  expect(existsSync(rig.worktree(id))).toBe(false);
});

test("a whole run passes through the cmux and Safehouse stand-ins", async () => {
  const rig = await useRig({ config: { sandbox: { kind: "safehouse" } } });
  const cmux = installCmux(rig.machine);
  const safehouse = installSafehouse(rig.machine);
  const id = rig.addTicket();
  rig.script(id, ["echo edit >unsaved.txt"]);

  const result = await rig.crew("run");

  expect(result.exitCode, result.all).toBe(0);
  await expect.poll(() => readFileSync(`${rig.worktree(id)}/unsaved.txt`, "utf8")).toBe("edit\n");
  expect(await cmux.workspaces()).toHaveLength(1);
  expect(cmux.calls().some((call) => call.includes("set-status") && call.includes("--color"))).toBe(true);
  expect(safehouse.calls().at(-1).profile).toContain(`${rig.repository.clone}/.git/hooks`);

  // From a shell that cannot reach cmux, the run's terminal is out of sight, not lost.
  rig.configure({ workspaceKind: "tmux" });
  await rig.crew("run");
  expect([rig.prompts(id).length, await rig.windows()]).toEqual([1, []]);

  rig.configure({ workspaceKind: "auto" });
  expect((await rig.crew("cleanup", id)).stdout).toContain("refs/crew/");
});

test("a worktree that was deleted by hand is made and installed again, and one that is whole is not", async () => {
  const rig = await useRig({ files: { ".crew.yaml": "install: echo once >>installs\n", ".gitignore": "installs\n" } });
  const id = rig.addTicket();
  const installs = async () => {
    await rig.crew("resume", id);
    await rig.crew("pause", id);
    return readFileSync(`${rig.worktree(id)}/installs`, "utf8");
  };
  await rig.crew("run");
  await rig.crew("pause", id);
  expect(await installs()).toBe("once\n");
  rmSync(rig.worktree(id), { recursive: true });
  expect(await installs()).toBe("once\n");
});
