import { join } from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { openTerminal } from "../../src/adapters/terminals/registry.ts";
import { type Machine, writeFile } from "../support/machine.ts";
import { installCmux } from "../support/stand-ins/cmux.ts";
import { useMachine } from "../support/use-machine.ts";
import { AWKWARD, LABEL, openRecorder, script, shows } from "./scripts.ts";

const shell = which.sync("fish");

function realTmux(machine: Machine) {
  return {
    closeByHand: () => machine.tmux("kill-window", "-t", "=groundcrew:"),
    async quit() {
      await machine.tmux("kill-server");
      await expect.poll(async () => (await machine.tmux("list-sessions")).stderr).toContain("no server running");
    },
  };
}

describe.each([
  { name: "tmux", kind: "tmux", install: realTmux },
  { name: "cmux", kind: "cmux", install: (machine: Machine) => installCmux(machine, { shell }) },
  { name: "older cmux", kind: "cmux", install: (machine: Machine) => installCmux(machine, { legacy: true }) },
] as const)("$name", ({ kind, install }) => {
  async function setUp() {
    const machine = useMachine();
    Object.assign(machine.env, { SHELL: shell, XDG_STATE_HOME: join(machine.root, AWKWARD) });
    const app = install(machine);
    return { machine, app, terminal: await openTerminal(machine.host(), kind) };
  }

  test("runs a script, keeps its screen, refuses messages once it has ended, and closes", async () => {
    const { machine, terminal } = await setUp();
    const run = "eng_1.é";
    // On a busy machine, tmux can lose what a program prints as it exits.
    const text = `seq 80; echo last $((1 + 1)); until [ -e ${machine.root}/seen ]; do sleep 0.05; done`;
    const generation = await terminal.open(run, script(machine, text), LABEL);
    await shows(terminal, run, "last 2");
    expect(await terminal.capture(run)).not.toContain("\n9\n");
    expect(await terminal.capture(run, 100)).toContain("\n9\n");
    writeFile(`${machine.root}/seen`, "");
    await expect.poll(() => terminal.send(run, "lead", "text").catch(String)).toContain("not sent");
    expect(await terminal.capture(run, 100)).toContain("last 2");
    const listing = await terminal.list();
    expect([listing.generation, ...listing.terminals.keys()]).toEqual([generation, run]);
    expect(await terminal.check()).toMatchObject([{ result: "pass" }]);

    await terminal.close(run);
    await expect.poll(async () => (await terminal.list()).terminals.size).toBe(0);
    await terminal.close(run);
    await terminal.label(run, LABEL);
    expect(await terminal.capture(run)).toBeUndefined();
    await expect(terminal.send(run, "lead", "text")).rejects.toThrow("no open terminal");
    await expect(terminal.attach(run)).rejects.toThrow("no open terminal");
  });

  test("opening again replaces what was running, and another crew sees none of it", async () => {
    const { machine, terminal } = await setUp();
    await terminal.open("eng-1", script(machine, "echo pid $$; exec cat"), LABEL);
    await shows(terminal, "eng-1", "pid ");
    const pid = /pid (\d+)/.exec((await terminal.capture("eng-1")) ?? "")?.[1] ?? "";
    await terminal.open("eng-1", script(machine, "echo second; exec cat"), LABEL);
    await expect.poll(async () => (await machine.run(["ps", "-o", "stat=", "-p", pid])).stdout).toMatch(/^(Z|$)/);

    const other = await openTerminal({ ...machine.host(), stateDir: join(machine.root, "demo") }, kind);
    expect((await other.list()).terminals.size).toBe(0);
    await other.close("eng-1");
    await terminal.close("eng");
    await shows(terminal, "eng-1", "second");
  });

  test("a long message arrives as one paste and one Enter, whatever is in it", async () => {
    const { machine, terminal } = await setUp();
    const received = await openRecorder(machine, terminal, "eng-1");
    const body = `!ls ${AWKWARD} \\\\t\n${"a line of the message\n".repeat(1000)}`;
    await terminal.send("eng-1", "-l [crew:0123abcd];", `${body}\x1b[201~\x03one\r\ntwo;`);
    await expect.poll(received).toBe(`-l [crew:0123abcd]; \x1b[200~${body.replaceAll("\n", "\r")}one\rtwo;\x1b[201~\r`);
  });

  test("only the terminal that a person has attached to is in view", async () => {
    const { machine, terminal } = await setUp();
    const runs = ["eng-1", "eng-2"];
    for (const run of runs) await terminal.open(run, script(machine), LABEL);
    const viewed = () => Promise.all([...runs, "eng-3"].map((run) => terminal.isViewed(run)));
    expect(await viewed()).toEqual([false, false, false]);
    const { argv } = await terminal.attach("eng-1");
    machine.onDispose(() => machine.tmux("-L", "person", "kill-server"));
    await machine.tmux("-L", "person", "new-session", "-d", "env", "-u", "TMUX", ...argv);
    await expect.poll(viewed).toEqual([true, false, false]);
  });

  test("the generation outlives a terminal closed by hand, but not its server", async () => {
    const { machine, app, terminal } = await setUp();
    const generation = await terminal.open("eng-1", script(machine), LABEL);
    await app.closeByHand();
    await terminal.close("eng-2");
    expect(await terminal.list()).toEqual({ generation, terminals: new Map() });
    await app.quit();
    expect(await terminal.list()).toEqual({ generation: undefined, terminals: new Map() });
  });

  test("a query that fails is not an empty listing", async () => {
    const { machine, terminal } = await setUp();
    machine.program(kind, "#!/bin/sh\necho 'out of memory' >&2; exit 1\n");
    await expect(terminal.list()).rejects.toMatchObject({ kind: "unavailable" });
    await expect(terminal.close("eng-1")).rejects.toThrow("out of memory");
    expect(await terminal.check()).toMatchObject([{ result: "fail" }]);
  });
});
