import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect } from "vitest";
import type { Terminal, TerminalLabel } from "../../src/domain/terminal.ts";
import { readIfPresent } from "../../src/os/files.ts";
import { type Machine, writeFile } from "../support/machine.ts";

export const AWKWARD = `a b'c"d #{pid} #(true) $HOME;\\n ~é;`;
export const LABEL: TerminalLabel = { title: "ENG-1", state: "working", model: "claude", color: "#c15f3c" };

export function script(machine: Machine, text = "exec cat") {
  return writeFile(join(machine.root, AWKWARD, `${randomUUID()};`), `${text}\n`, 0o600);
}

export function shows(terminal: Terminal, run: string, text: string) {
  return expect.poll(() => terminal.capture(run)).toContain(text);
}

/** Opens a program that asks for bracketed paste, as agents do. Gives the bytes it has received. */
export async function openRecorder(machine: Machine, terminal: Terminal, run: string) {
  const file = join(machine.root, `${run}.input`);
  await terminal.open(
    run,
    script(machine, `stty raw -echo; printf '\\033[?2004hlistening'; exec cat > ${file}`),
    LABEL,
  );
  await shows(terminal, run, "listening");
  return () => readIfPresent(file);
}
