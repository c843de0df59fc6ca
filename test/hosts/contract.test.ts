import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Host } from "../../src/domain/host.ts";
import { shellCommand } from "../../src/os/shell.ts";
import { createMachine, type Machine, writeFile } from "../support/machine.ts";
import { inTerminal, isRunning, open, PROVIDERS } from "./runners.ts";

describe.each(["local", "ssh", "sprite"] as const)("the %s host", (kind) => {
  let machine: Machine;
  let host: Host;
  const at = (name: string) => `${host.home}/${name}`;
  const text = async (...args: Parameters<Host["read"]>) => (await host.read(...args))?.content.toString();

  beforeAll(async () => {
    machine = createMachine();
    if (kind === "local") host = machine.host();
    else host = await (await open(machine, (await PROVIDERS[kind](machine)).config)).connect();
  });
  afterAll(() => machine.dispose());

  test("knows its facts", () => {
    expect(host).toMatchObject({ platform: process.platform, arch: process.arch, uid: process.getuid?.() });
    expect(host.home.startsWith(machine.root)).toBe(true);
    expect(host.stateDir).toBe(at(".local/state/groundcrew"));
  });

  test.each([0, 1, 2, 255])("gives exit code %i and both outputs as written", async (exitCode) => {
    const result = await host.exec(shellCommand(`printf 'a\\0\\n\\n'; printf é >&2; exit ${exitCode}`));
    expect(result).toEqual({ exitCode, stdout: "a\0\n\n", stderr: "é", timedOut: false });
  });

  test("a missing program or directory is a result", async () => {
    expect((await host.exec({ argv: ["no-such-program"] })).exitCode).toBe(127);
    expect((await host.exec({ argv: ["true"], cwd: at("nowhere") })).exitCode).toBeGreaterThan(0);
  });

  test("arguments and variables stay text", async () => {
    const unit = fc.constantFrom(..."'\"\\$`\n\r %!*;(é😀-a");
    await fc.assert(
      fc.asyncProperty(fc.string({ unit }), async (word) => {
        const result = await host.exec({ ...shellCommand('printf "%s|%s" "$1" "$WORD"', word), env: { WORD: word } });
        expect(result.stdout).toBe(`${word}|${word}`);
      }),
      { numRuns: 20 },
    );
  });

  test("honours the directory, and inherits nothing with cleanEnv", async () => {
    mkdirSync(at("a b"));
    expect((await host.exec({ argv: ["pwd"], cwd: at("a b") })).stdout).toBe(`${at("a b")}\n`);
    const command = { argv: ["/usr/bin/env"], env: { ONLY: "this" } };
    expect((await host.exec(command)).stdout).toContain(`HOME=${host.home}\n`);
    const clean = (await host.exec({ ...command, cleanEnv: true })).stdout;
    expect(clean).toContain("ONLY=this\n");
    expect(clean).not.toContain("HOME=");
  });

  test("carries binary input and large output, and has no input otherwise", async () => {
    const input = randomBytes(1_000_000);
    const digest = createHash("sha256").update(input).digest("hex");
    expect((await host.exec({ argv: ["shasum", "-a", "256"] }, { input })).stdout).toContain(digest);
    expect((await host.exec({ argv: ["cat"] }, { input: input.toString("hex") })).stdout).toBe(input.toString("hex"));
    expect((await host.exec({ argv: ["true"] }, { input })).exitCode).toBe(0);
    expect((await host.exec({ argv: ["cat"] })).stdout).toBe("");
  });

  test("a time-out ends the descendants and keeps the output so far", async () => {
    const result = await host.exec(shellCommand("sleep 100 & echo $!; wait"), { timeoutMs: 1500 });
    expect(result).toMatchObject({ exitCode: 124, timedOut: true, stdout: expect.stringMatching(/^\d+\n$/) });
    await expect.poll(() => isRunning(machine, result.stdout)).toBe(false);
  });

  test("a daemon that holds the output open neither hangs the command nor ends with it", async () => {
    const result = await host.exec(shellCommand("sleep 100 & echo $!"), { timeoutMs: 20_000 });
    expect(result).toMatchObject({ exitCode: 0, timedOut: false });
    expect(await isRunning(machine, result.stdout)).toBe(true);
    process.kill(Number(result.stdout));
  });

  test("a command can be interrupted", async () => {
    expect((await host.exec(shellCommand("kill -INT $$; echo ignored"))).stdout).toBe("");
  });

  test("25 commands run at once, and hold up no other call", async () => {
    mkdirSync(at("started"));
    const script = 'touch "$1/started/$2"; until [ -e "$1/go" ]; do sleep 0.5; done; seq "$2" 9000';
    const all = Array.from({ length: 25 }, (_, index) => host.exec(shellCommand(script, host.home, `${index}`)));
    await expect.poll(() => readdirSync(at("started")).length).toBe(25);
    await host.write([{ path: at("go"), content: "" }]);
    for (const [first, { stdout }] of (await Promise.all(all)).entries()) {
      expect(stdout).toBe(Array.from({ length: 9001 - first }, (_, index) => `${first + index}\n`).join(""));
    }
  });

  test("writes private files, which a call of the same tick finds", async () => {
    const content = randomBytes(300_000);
    const [, file, ran] = await Promise.all([
      host.write([
        { path: at("new/it's/data"), content },
        { path: at("new/run"), content: "#!/bin/sh\necho ran", mode: 0o700 },
      ]),
      host.read(at("new/it's/data")),
      host.exec({ argv: [at("new/run")] }),
    ]);
    expect(file?.content.equals(content)).toBe(true);
    expect(file?.modifiedAt).toBeCloseTo(statSync(at("new/it's/data")).mtimeMs, -1);
    expect(ran.stdout).toBe("ran\n");
    expect(["new", "new/it's/data"].map((name) => statSync(at(name)).mode & 0o777)).toEqual([0o700, 0o600]);
    await expect(host.write([{ path: at("new/run/below"), content: "" }])).rejects.toThrow();
    await expect(host.write([{ path: at("new"), content: "" }])).rejects.toThrow();
  });

  test("reads slices", async () => {
    const path = writeFile(at("digits"), "0123456789");
    const slices = [{ offset: 2, limit: 3 }, { offset: -4 }, { offset: -40, limit: 2 }, { offset: 40 }, { limit: 0 }];
    expect(await Promise.all(slices.map((slice) => text(path, slice)))).toEqual(["234", "6789", "01", "", ""]);
    expect((await host.read(path, { limit: 1 }))?.size).toBe(10);
    expect(await text(writeFile(at("empty"), ""))).toBe("");
  });

  test("reads only regular files, within the directory when one is given", async () => {
    writeFile(at("agent/own"), "own");
    symlinkSync(writeFile(at("agent-not/private"), "private"), at("agent/link"));
    await machine.run(["mkfifo", at("agent/pipe")]);
    const names = ["own", "link", "pipe", "missing", "."];
    const found = await Promise.all(names.map((name) => text(at(`agent/${name}`), { within: at("agent") })));
    expect(found).toEqual(["own", undefined, undefined, undefined, undefined]);
    expect(await text(at("agent/link"))).toBe("private");
  });

  test.each([{}, { env: { WORD: "it's" } }])("gives a command a terminal, with %o", async (extra) => {
    const name = `t${Object.keys(extra).length}`;
    const script = 'test -t 0 && echo "ready $WORD"; read line; echo "$line" >"$1"';
    const command = host.interactive({ ...shellCommand(script, name), cwd: host.home, ...extra });
    await expect.poll(await inTerminal(machine, command, name)).toContain(`ready ${extra.env?.WORD ?? ""}`.trim());
    await machine.tmux("send-keys", "-t", name, "typed", "Enter");
    await expect.poll(() => existsSync(at(name)) && readFileSync(at(name), "utf8")).toBe("typed\n");
  });
});
