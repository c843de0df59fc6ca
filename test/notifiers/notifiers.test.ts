import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openNotifier } from "../../src/adapters/notifiers/registry.ts";
import type { Notice } from "../../src/domain/notice.ts";
import { readIfPresent } from "../../src/os/files.ts";
import { useMachine } from "../support/use-machine.ts";

const message = `-e "$(false)" 'a' <b>&\\n\nnext`;
const notice: Notice = { ticket: "ENG-1", title: "A", url: "", state: "needs-input", message };

function setUp(exitCode = 0) {
  const machine = useMachine();
  for (const name of ["cmux", "osascript", "notify-send"]) {
    machine.program(name, `#!/bin/sh\nprintf '%s\\n' ${name} "$@" >> "$HOME/shown"\nexit ${exitCode}\n`);
  }
  return { machine, shown: () => readIfPresent(`${machine.home}/shown`)?.trimEnd().split("\n") };
}

test("the command gets the notice as variables, and the desktop is left alone when off", async () => {
  const { machine, shown } = setUp();
  const command = `printf '%s|' "$CREW_TICKET" "$CREW_STATE" "$CREW_MESSAGE" > "$HOME/out"`;
  await openNotifier(machine.host(), { desktop: false, command }, "tmux")({ ...notice, message: `${message}\0` });
  expect(readFileSync(`${machine.home}/out`, "utf8")).toBe(`ENG-1|needs-input|${message}|`);
  expect(shown()).toBeUndefined();
});

test.each([
  ["linux", "tmux", "notify-send", `-e "$(false)" 'a' &lt;b&gt;&amp;\\\\n next`],
  ["darwin", "tmux", "osascript", `-e "$(false)" 'a' <b>&\\n next`],
  ["darwin", "cmux", "cmux", ` -e "$(false)" 'a' <b>&\\n next`],
] as const)("on %s with %s, %s gets the text as one argument", async (platform, terminal, program, body) => {
  const { machine, shown } = setUp();
  await openNotifier({ ...machine.host(), platform }, { desktop: true }, terminal)(notice);
  expect([shown()?.[0], shown()?.at(-1)]).toEqual([program, body]);
});

test("a failing desktop is no error, and a failing command is one that still lets the desktop be tried", async () => {
  const { machine, shown } = setUp(1);
  const failing = openNotifier(machine.host(), { desktop: true, command: "echo no route >&2; exit 3" }, "cmux");
  await expect(failing(notice)).rejects.toThrow("no route");
  expect(shown()).toContain(process.platform === "darwin" ? "osascript" : "notify-send");
  await expect(openNotifier(machine.host(), { desktop: true }, "cmux")(notice)).resolves.toBeUndefined();
});
