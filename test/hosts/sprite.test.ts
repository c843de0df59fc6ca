import { randomBytes } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { shellCommand, shellLine } from "../../src/os/shell.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { inTerminal, open, PROVIDERS } from "./runners.ts";

async function setUp() {
  const machine = useMachine();
  const remote = await PROVIDERS.sprite(machine);
  return { machine, remote, runner: await open(machine, remote.config) };
}

test("creates a Sprite only when it is missing", async () => {
  const { machine, remote } = await setUp();
  const runner = await open(machine, { name: "new", provider: "sprite" });
  await expect(runner.connect()).rejects.toMatchObject({
    kind: "unavailable",
    message: expect.stringContaining("not found"),
  });
  const [create] = runner.provision;
  expect([await create.perform(), await create.perform()]).toEqual(["Created.", undefined]);
  expect((await runner.connect()).home).toBe(remote.sprites.get("new")?.home);
});

test("where large output loses bytes, a file still comes whole, and a command's output is never taken for whole", async () => {
  const { remote, runner } = await setUp();
  remote.quirks.dropsOutput = true;
  const content = randomBytes(900_000);
  const path = writeFile(`${remote.home}/large`, content);
  const host = await runner.connect();
  for (const [options, from, to] of [
    [{}, 0, 900_000],
    [{ offset: 7, limit: 600_000 }, 7, 600_007],
    [{ offset: -700_000 }, 200_000, 900_000],
  ] as const) {
    expect((await host.read(path, options))?.content.equals(content.subarray(from, to))).toBe(true);
  }
  await expect(host.exec({ argv: ["base64", path] })).rejects.toMatchObject({
    kind: "unavailable",
    message: expect.stringContaining("part of its answer was lost"),
  });
  expect((await host.exec({ argv: ["echo", "next"] })).stdout).toBe("next\n");
});

test("says so when the CLI is missing", async () => {
  const { machine, remote } = await setUp();
  rmSync(`${machine.root}/bin/sprite`);
  machine.env.PATH = `${machine.root}/bin`;
  await expect((await open(machine, remote.config)).connect()).rejects.toThrow("could not start sprite");
});

test("the network policy denies whatever is not allowed, even with no rules", async () => {
  const { remote, runner } = await setUp();
  const rest = { domain: "*", action: "deny" };
  const rule = { domain: "example.com", action: "allow" } as const;
  for (const rules of [[], [rule]]) {
    await runner.capabilities.applyNetworkPolicy(rules);
    expect(remote.sprites.get(remote.config.name)?.policy.rules).toEqual([...rules, rest]);
  }
  remote.cut();
  await expect(runner.capabilities.applyNetworkPolicy([])).rejects.toMatchObject({ kind: "unavailable" });
});

test("stays awake until the command that holds it is ended", async () => {
  const { remote, runner } = await setUp();
  const line = shellLine(runner.capabilities.keepAwake("ENG-1").argv);
  const host = await runner.connect();
  const agent = host.exec(shellCommand(`${line} & until [ -e done ]; do sleep 0.2; done; kill $!`));
  await expect.poll(() => [...remote.tasks]).toEqual([["crew-eng-1", "5m"]]);
  await host.write([{ path: `${host.home}/done`, content: "" }]);
  await agent;
  await expect.poll(() => remote.tasks.size).toBe(0);
});

test("installs a package through sudo, and says what to do when that fails", async () => {
  const { remote, runner } = await setUp();
  remote.program("sudo", '#!/bin/sh\necho "$*" >>"$HOME/calls"\ncase $* in *missing) exit 100 ;; esac');
  await runner.capabilities.install("gh");
  expect(readFileSync(`${remote.home}/calls`, "utf8")).toMatch(/apt-get update.*\n.*apt-get install .* gh\n$/);
  await expect(runner.capabilities.install("missing")).rejects.toMatchObject({
    remedy: expect.stringContaining("crew allow"),
  });
});

test("a checkpoint holds the disk", async () => {
  const { remote, runner } = await setUp();
  await (await runner.connect()).write([{ path: `${remote.home}/kept`, content: "kept" }]);
  expect(await runner.capabilities.checkpoint("Ready")).toBe("v0");
  expect(readFileSync(`${remote.checkpoints[0]}/kept`, "utf8")).toBe("kept");
});

test("a terminal session outlives its client, and can be attached to", async () => {
  const { machine, runner } = await setUp();
  const command = (await runner.connect()).interactive(shellCommand("echo working; exec cat"));
  await machine.tmux("new-session", "-d", "-s", "other", "cat");
  await expect.poll(await inTerminal(machine, command, "first")).toContain("working");
  await machine.tmux("kill-session", "-t", "first");
  const sessions = await runner.sessions();
  expect(sessions).toMatchObject([{ id: "401", command: expect.stringContaining("echo working") }]);
  await expect.poll(await inTerminal(machine, await runner.attach(sessions[0].id))).toContain("working");
});
