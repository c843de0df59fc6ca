import { expect } from "vitest";
import { quote } from "../../src/os/shell.ts";
import type { Rig } from "../support/crew-rig.ts";
import { CREW_BIN } from "../support/machine.ts";

/** A person's terminal with a shell in it: a tmux server of its own, apart from the one that holds the agents. */
export async function openTerminal({ machine }: Rig, { width = 80, height = 24 } = {}) {
  machine.program("crew", `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(CREW_BIN)} "$@"\n`);
  const tmux = async (...args: string[]) => (await machine.tmux("-u", "-L", "person", ...args)).stdout;
  machine.onDispose(() => tmux("kill-server"));
  const shell = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "PS1=ready> ", "bash", "--norc"];
  await tmux("new-session", "-d", "-x", `${width}`, "-y", `${height}`, ...shell);
  const screen = () => tmux("capture-pane", "-p");
  const press = (...keys: string[]) => tmux("send-keys", ...keys);
  const type = (text: string) => tmux("send-keys", "-l", text);
  async function sees(expected: string | RegExp) {
    await expect.poll(screen).toMatch(expected);
    return screen();
  }
  await sees("ready>");
  return {
    tmux,
    screen,
    press,
    type,
    sees,
    async enter(text: string) {
      await type(text);
      await press("Enter");
    },
    async paste(text: string) {
      await tmux("set-buffer", text);
      await tmux("paste-buffer", "-p");
    },
    /** Whether the terminal is as a shell expects it. */
    isRestored: async () => (await tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{wrap_flag}")) === "011",
  };
}
