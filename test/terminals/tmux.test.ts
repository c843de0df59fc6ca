import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openTerminal } from "../../src/adapters/terminals/registry.ts";
import { shellLine } from "../../src/os/shell.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { AWKWARD, LABEL, openRecorder, script, shows } from "./scripts.ts";

async function setUp(config = "", env = {}) {
  const machine = useMachine();
  Object.assign(machine.env, env);
  writeFile(join(machine.home, ".tmux.conf"), config);
  const host = machine.host();
  const exec = vi.spyOn(host, "exec");
  const ask = async (...args: string[]) => (await machine.tmux("-u", ...args)).stdout;
  const windows = async () => (await ask("list-windows", "-t", "=groundcrew", "-F", "#W")).match(/.+/g) ?? [];
  return { machine, exec, ask, windows, terminal: await openTerminal(host, "auto") };
}

const RUNS = Array.from({ length: 32 }, (_, index) => `eng-${index}`);

test("32 windows take one process, and so does listing them", async () => {
  const { machine, terminal, exec, windows } = await setUp();
  await Promise.all(RUNS.map((run) => terminal.open(run, script(machine), { ...LABEL, title: run })));
  expect(exec).toHaveBeenCalledTimes(1);
  expect([...(await terminal.list()).terminals.keys()]).toEqual(RUNS);
  expect(exec).toHaveBeenCalledTimes(2);
  expect(await windows()).toEqual(RUNS);
});

test("two crews opening the same runs at once leave one window each", async () => {
  const { machine, terminal, windows } = await setUp("set-hook -g after-new-window 'run-shell true'");
  const both = [terminal, await openTerminal(machine.host(), "tmux")];
  const opens = both.flatMap((each) => RUNS.map((run) => each.open(run, script(machine), { ...LABEL, title: run })));
  expect(new Set(await Promise.all(opens)).size).toBe(1);
  expect((await windows()).sort()).toEqual(RUNS.toSorted());
});

test("a window that cannot be made fails alone", async () => {
  const { machine, terminal, ask } = await setUp("set -g base-index 5");
  await terminal.open("eng-0", script(machine), LABEL);
  await ask("set-hook", "-g", "after-new-window", "kill-window -t =groundcrew:6 ; set-hook -gu after-new-window");
  const results = await Promise.allSettled(["eng-1", "eng-2"].map((run) => terminal.open(run, script(machine), LABEL)));
  expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});

test.each([
  "set -g base-index 1\nset -g pane-base-index 1\nset -g renumber-windows on\nset -g allow-rename on",
  "set -g default-command 'exit 1'\nset -g default-shell /bin/false\nset -g remain-on-exit off",
  "set -g destroy-unattached on\nset -s exit-unattached on",
  "set-hook -g after-new-window 'split-window -b'\nset-hook -g after-new-session split-window\nset -g synchronize-panes on",
  "set-hook -g after-new-window 'rename-window mine'\nset-hook -g after-new-session 'rename-window mine'",
])("works under %j in the C locale", async (config) => {
  const { machine, terminal, windows } = await setUp(config, { LANG: "C" });
  const received = await openRecorder(machine, terminal, "eng-1");
  const text = String.raw`printf '\033]2;✳ idle\033\\\033kother\033\\first'; read line`;
  await terminal.open("eng-2", script(machine, text), { ...LABEL, title: "ENG-2" });
  await shows(terminal, "eng-2", "first");
  expect((await terminal.list()).terminals.get("eng-2")?.paneTitle).toBe("✳ idle");
  await terminal.send("eng-2", "bye", "");
  await terminal.send("eng-1", "lead", "text");
  await expect.poll(received).toBe("lead \x1b[200~text\x1b[201~\r");
  await expect.poll(() => terminal.send("eng-2", "", "text").catch(String)).toContain("not sent");
  await shows(terminal, "eng-2", "first");
  expect(await windows()).toEqual(["ENG-1", "ENG-2"]);
  await terminal.close("eng-2");
  expect(await windows()).toEqual(["ENG-1"]);
});

test("a person's sessions, panes and options are left as they were", async () => {
  const { machine, terminal, ask, windows } = await setUp();
  await ask("new-session", "-d", "-s", "groundcrew-mine", "-n", "ENG-1", "cat");
  const settings = () => ask("show", "-s", ";", "show", "-g", ";", "show", "-gw", ";", "list-buffers");
  const before = await settings();
  const received = await openRecorder(machine, terminal, "eng-1");
  expect(await ask("display", "-p", "-t", "=groundcrew:", "#{window_width}")).toBe("200");
  await ask("copy-mode", "-t", "=groundcrew:");
  const added = await ask("split-window", "-b", "-P", "-F", "#{pane_id}", "-t", "=groundcrew:", "cat");
  await ask("set", "-w", "-t", added, "synchronize-panes", "on");
  await terminal.send("eng-1", "lead", "text");
  await expect.poll(received).toBe("lead \x1b[200~text\x1b[201~\r");
  expect((await ask("capture-pane", "-p", "-t", added)).trim()).toBe("");

  await terminal.close("eng-1");
  expect(await ask("list-panes", "-t", "=groundcrew:", "-F", "#{pane_id}")).toBe(added);
  expect(await windows()).toHaveLength(1);
  expect(await ask("list-windows", "-t", "=groundcrew-mine", "-F", "#W")).toBe("ENG-1");
  expect(await settings()).toBe(before);
});

test("a window's name shows the state, as text, and does not identify it", async () => {
  const { machine, terminal, ask, windows } = await setUp();
  await terminal.open("eng-1", script(machine), LABEL);
  await ask("rename-window", "-t", "=groundcrew:", "mine");
  await terminal.label("eng-1", { ...LABEL, state: "needs-input" });
  expect(await windows()).toEqual(["ENG-1 needs-input"]);
  const title = `-${AWKWARD.replace(/[\\$]/g, "")}`;
  await terminal.label("eng-1", { ...LABEL, title });
  expect(await windows()).toEqual([title]);
});

test("a server that crew starts holds none of its secrets, and goes with the last run", async () => {
  const { machine, terminal, ask } = await setUp("", { NPM_TOKEN: "dummy-secret" });
  const first = await terminal.open("eng-1", script(machine), LABEL);
  const environment = await ask("show-environment", "-g");
  expect(environment).toContain("HOME=");
  expect(environment).not.toContain("dummy-secret");
  await terminal.close("eng-1");
  expect(await terminal.open("eng-1", script(machine), LABEL)).not.toBe(first);
  await terminal.close("eng-1");
  expect((await terminal.list()).generation).toBeUndefined();
});

test("attach shows the run, from outside tmux and from inside", async () => {
  const { machine, terminal, ask } = await setUp();
  for (const run of ["eng-1", "eng-2"]) await terminal.open(run, script(machine), { ...LABEL, title: run });
  const shown = () => ask("list-clients", "-F", "#W");
  expect(await ask("display", "-p", "-t", "=groundcrew:", "#W")).toBe("eng-1");
  const outside = await terminal.attach("eng-2");
  await ask("new-session", "-d", "-s", "screen", "/bin/sh", "-c", `unset TMUX; ${shellLine(outside.argv)}`);
  await expect.poll(shown).toBe("eng-2");

  machine.env.TMUX = await ask("display", "-p", "#{socket_path},#{pid},0");
  await machine.host().exec(await (await openTerminal(machine.host(), "tmux")).attach("eng-1"));
  await expect.poll(shown).toBe("eng-1");
});

test("a missing tmux is named, with the remedy", async () => {
  const { machine, terminal } = await setUp();
  const host = { ...machine.host(), env: { PATH: machine.home } };
  const missing = { kind: "input", remedy: expect.stringContaining("Install tmux") };
  await expect(openTerminal(host, "tmux")).rejects.toMatchObject(missing);
  await expect((await openTerminal(host, "auto")).list()).rejects.toMatchObject(missing);
  expect(terminal.kind).toBe("tmux");
});
