import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRemoteRig } from "./rig.ts";
import { PROVIDERS } from "./runners.ts";

test.each(PROVIDERS)("tickets pass over a %s runner that is down, and wait when all are", async (provider) => {
  const rig = await useRemoteRig(provider, { runners: ["up"] });
  rig.configure({ remote: { runners: [{ name: "down" }, { name: "up" }] } });
  writeFile(join(rig.machine.root, "ssh/down.conf"), "Host down\n  ProxyCommand false\n");
  const ids = [rig.addRemote(), rig.addRemote()];
  await rig.crew("run");
  expect(ids.map(rig.record)).toMatchObject(ids.map(() => ({ host: "up", state: "working" })));

  rig.runner.cut();
  const [waiting, local] = [rig.addRemote(), rig.addTicket()];
  expect((await rig.crew("run")).stdout).toContain("the runner up does not answer");
  expect([rig.record(waiting), rig.state(local), ...ids.map(rig.state)]).toEqual([
    undefined,
    "working",
    "working",
    "working",
  ]);
});

test("a watch notices that a runner with no runs has gone", async () => {
  const rig = await useRemoteRig("ssh", {
    runners: ["one", "two"],
    config: { orchestrator: { pollIntervalMilliseconds: 500 } },
  });
  const first = rig.addRemote();
  const watch = rig.watch();
  await expect.poll(() => rig.state(first)).toBe("working");
  const idle = rig.runners.find(({ name }) => name !== rig.record(first).host);
  idle.cut();
  const second = rig.addRemote();
  await expect
    .poll(() => rig.record(second), { timeout: 60_000 })
    .toMatchObject({ state: "working", host: rig.record(first).host });
  expect(watch.output()).not.toContain("failed");
});

describe("an SSH runner", () => {
  test("is refused once its host key has changed, and its run is left alone", async () => {
    const rig = await useRemoteRig("ssh");
    const id = rig.addRemote();
    await rig.crew("run");
    await rig.runner.changeHostKey();
    const next = rig.addRemote();

    expect((await rig.crew("run")).all).toMatch(/host key/);
    expect([rig.state(id), rig.record(next), rig.prompts(id).length]).toEqual(["working", undefined, 1]);
    const { exitCode, stderr } = await rig.crew("remote", "ps");
    expect([exitCode === 0, stderr]).toEqual([false, expect.stringMatching(/host key/)]);
  });

  test("confines its agents behind the allow-list whatever sandbox.kind says, and hears of crew allow", async () => {
    const rig = await useRemoteRig("ssh", { config: { sandbox: { kind: "none" } } });
    const server = createServer((_, response) => response.end("hello"));
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    rig.machine.onDispose(() => server.close());
    const { port } = server.address();
    Object.assign(rig.machine.env, { CLEARANCE_ALLOW_PORTS: `${port}`, CLEARANCE_ALLOW_PRIVATE_IPS: "1" });
    const own = writeFile(join(rig.runner.home, "private.txt"), "private");
    const get = (name: string) => `curl -sS --noproxy '' http://localhost:${port}/ >${rig.probe}/${name}`;
    const id = rig.addRemote();
    rig.script(id, [`cat ${own} >${rig.probe}/read; ${get("before")}; ${rig.until("allowed")}; ${get("after")}`]);
    await rig.crew("run");

    await expect.poll(() => rig.probed("before")).toBe("host not allowed: localhost");
    expect([rig.probed("read"), (await rig.crew("status", id)).stdout]).toEqual([
      "",
      expect.stringContaining("localhost"),
    ]);
    rig.runner.cut();
    expect(await rig.crew("allow", "localhost")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("cannot reach it yet"),
    });
    rig.runner.restore();
    expect((await rig.crew("allow", "localhost")).exitCode).toBe(0);
    await rig.release("allowed");
    await expect.poll(() => rig.probed("after")).toBe("hello");
  });

  test("that is itself the sandbox runs its agents as they are, under the roots given", async () => {
    const each = { isSandbox: true, repoRoot: "~/my code", worktreeRoot: "it's here" };
    const rig = await useRemoteRig("ssh", { each, config: { delivery: "branch" } });
    const own = writeFile(join(rig.runner.home, "private.txt"), "private");
    const id = rig.addRemote();
    rig.script(id, [`cat ${own} >${rig.probe}/read; pwd >${rig.probe}/where; ${commit()}; exit`]);

    await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
    expect([rig.probed("read"), rig.probed("where")]).toEqual([
      "private",
      `${rig.runner.home}/it's here/acme/shop-eng-1`,
    ]);
    expect(await rig.log(rig.branch(id))).toContain("Change work.txt");
    expect(existsSync(join(rig.runner.home, "my code/acme/shop/.git"))).toBe(true);
  });

  test("that cannot clone fails the ticket with the remedy, and keeps nothing of the attempt", async () => {
    const rig = await useRemoteRig("ssh");
    await rig.machine.git(rig.repository.clone, "remote", "set-url", "origin", "../../../../remotes/acme/shop.git");
    const id = rig.addRemote();
    expect((await rig.crew("run")).exitCode).toBe(1);
    expect(rig.record(id).reason).toMatch(/Could not clone .* on one.*crew remote setup one --github/s);
    expect(readdirSync(join(rig.runner.home, "dev/acme"))).toEqual([]);
  });
});

describe("a Sprite", () => {
  test("has the allow-list and its runs' hosts as its network policy", async () => {
    const rig = await useRemoteRig("sprite", { config: { sandbox: { allowHosts: ["own.example.com"] } } });
    const sprite = rig.runner.sprites.get("one");
    rig.runner.program("claude", readFileSync(installClaude(rig.machine), "utf8"));
    rig.runner.program("npm", "#!/bin/sh\necho https://packages.example.com:8443/npm/\n");
    writeFile(
      join(sprite.home, ".claude.json"),
      JSON.stringify({ mcpServers: { wiki: { url: "https://wiki.example.com/mcp" } } }),
    );
    const allowed = () => sprite.policy.rules.flatMap(({ domain, action }) => (action === "allow" ? domain : []));
    const id = rig.addRemote({ labels: ["agent-remote", "agent-claude"], description: "In acme/shop. @@hang" });
    await rig.crew("run");
    rig.addRemote();
    await rig.crew("run");
    await rig.crew("allow", "*.later.example.com");

    const hosts = ["github.com", "own.example.com", "packages.example.com", "wiki.example.com", "*.later.example.com"];
    expect(allowed()).toEqual(expect.arrayContaining(hosts));
    expect(sprite.policy.rules.at(-1)).toEqual({ domain: "*", action: "deny" });
    await rig.crew("cleanup", id);
    expect(hosts.filter((host) => !allowed().includes(host))).toEqual(["wiki.example.com"]);
  });

  test("is held awake while an agent or a gate works, and let go when the run rests", async () => {
    const rig = await useRemoteRig("sprite", { config: { delivery: "branch" } });
    const { tasks, sessions } = rig.runner;
    await rig.repository.push({ ".crew.yaml": JSON.stringify({ gates: { test: rig.until("pass") } }) });
    rig.runner.program("claude", readFileSync(installClaude(rig.machine), "utf8"));
    const id = rig.addRemote({ labels: ["agent-remote", "agent-claude"], description: "In acme/shop. @@commit" });
    const terminals = () => sessions.filter(({ tty, connected }) => tty && connected).length;
    rig.watch();
    await expect
      .poll(() => [...tasks.keys()].sort())
      .toEqual(["crew-eng-1", expect.stringMatching(/^crew-eng-1-job-/)]);
    await expect.poll(terminals).toBe(1);

    await rig.release("pass");
    await expect.poll(() => [rig.state(id), tasks.size, terminals()]).toEqual(["in-review", 0, 0]);
    await expect.poll(() => rig.screen(id)).toContain("may sleep");
    await expect.poll(() => sessions.some(({ connected }) => connected), { timeout: 60_000 }).toBe(false);

    await rig.crew("send", id, "More, please. @@hang");
    await expect.poll(() => [[...tasks.keys()], terminals()]).toEqual([["crew-eng-1"], 1]);
  });
});
