import { expect, test } from "vitest";
import { openTerminal } from "../../src/adapters/terminals/registry.ts";
import { installCmux } from "../support/stand-ins/cmux.ts";
import { useMachine } from "../support/use-machine.ts";
import { LABEL, script, shows } from "./scripts.ts";

async function setUp() {
  const machine = useMachine();
  const app = installCmux(machine);
  const own = async () => (await app.workspaces()).filter(({ description }) => description !== null);
  return { machine, app, own, terminal: await openTerminal(machine.host(), "auto") };
}

test("auto takes cmux only when it answers, and naming it then gives the remedy", async () => {
  const { machine, app, terminal } = await setUp();
  expect(terminal.kind).toBe("cmux");
  app.configure({ denied: true });
  expect((await openTerminal(machine.host(), "auto")).kind).toBe("tmux");
  await expect(openTerminal(machine.host(), "cmux")).rejects.toMatchObject({
    kind: "input",
    remedy: expect.stringContaining("Automation"),
  });
  await expect(openTerminal({ ...machine.host(), env: {} }, "cmux")).rejects.toThrow("not on PATH");
});

test("a renamed workspace in another window gets its pill, and a pinned one is never doubled", async () => {
  const { machine, app, own, terminal } = await setUp();
  await terminal.open("eng-1", script(machine), LABEL);
  expect(await own()).toMatchObject([{ title: "ENG-1", pill: { text: "claude · working", color: "#c15f3c" } }]);
  await app.edit({ title: "mine", window: "WINDOW-2", pinned: true });
  await terminal.label("eng-1", { ...LABEL, state: "needs-input" });
  await expect(terminal.open("eng-1", script(machine), LABEL)).rejects.toThrow("Pinned");
  expect(await own()).toMatchObject([{ pill: { text: "claude · needs-input" } }]);
  expect((await machine.host().exec(await terminal.attach("eng-1"))).exitCode).toBe(0);
});

test("a workspace restored after a relaunch gets no message, and is replaced", async () => {
  const { machine, app, own, terminal } = await setUp();
  const generation = await terminal.open("eng-1", script(machine), LABEL);
  await app.relaunch();
  const listing = await terminal.list();
  expect(listing.terminals.size).toBe(0);
  expect(listing.generation).not.toBe(generation);
  await expect(terminal.send("eng-1", "lead", "text")).rejects.toThrow("no open terminal");
  await terminal.open("eng-1", script(machine, "echo resumed"), LABEL);
  await shows(terminal, "eng-1", "resumed");
  expect(await own()).toHaveLength(1);
});

test("a failed open leaves no workspace, and two at once leave one", async () => {
  const { machine, app, own, terminal } = await setUp();
  app.configure({ failAfterCreating: true });
  await expect(terminal.open("eng-1", script(machine), LABEL)).rejects.toThrow("Could not send");
  expect(await own()).toEqual([]);
  app.configure({ failAfterCreating: false });
  await Promise.all([1, 2].map(() => terminal.open("eng-1", script(machine), LABEL)));
  expect(await own()).toHaveLength(1);
});
