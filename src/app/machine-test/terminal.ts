import { join } from "node:path";
import type { Check } from "../../domain/check.ts";
import type { Terminal } from "../../domain/terminal.ts";
import { readIfPresent, replaceFile } from "../../os/files.ts";
import { shellCommand } from "../../os/shell.ts";
import { comesTrue, expectation } from "./trial.ts";

const RUN = "selftest";
const ECHO = 'echo crew-is-ready; read -r line; echo "heard: $line"; read -r line';

/** Opens a terminal as a launch does, sends it a message and closes it. `directory` is for its files. */
export async function tryTerminal(terminal: Terminal, directory: string, stop: AbortSignal): Promise<Check[]> {
  const checks = await terminal.check();
  if (checks.some(({ result }) => result === "fail")) return checks;
  const [script = "", recorded = "", recording = ""] = ["open.sh", "echo.sh", "recording"].map((name) =>
    join(directory, name),
  );
  replaceFile(recorded, `${ECHO}\n`);
  replaceFile(script, `${terminal.record(recorded, shellCommand('exec cat >"$1"', recording).argv)}\n`);
  async function unlessShown(text: string, patienceMs?: number): Promise<string | false> {
    const isShown = await comesTrue(async () => (await terminal.capture(RUN))?.includes(text), stop, patienceMs);
    return !isShown && `its screen shows: ${JSON.stringify((await terminal.capture(RUN)) ?? "")}`;
  }

  try {
    await terminal.open(RUN, script, { title: "crew selftest", state: "working", model: "selftest", color: "#808080" });
    const notOpen = await unlessShown("crew-is-ready");
    checks.push(expectation("terminal", "it runs a script and shows its output", notOpen));
    if (notOpen) return checks;
    await terminal.send(RUN, "a", "message");
    checks.push(
      expectation("terminal", "a message arrives and is submitted", await unlessShown("heard: a message", 8000)),
    );
    const isRecorded = await comesTrue(() => readIfPresent(recording)?.includes("crew-is-ready"), stop, 5000);
    checks.push(expectation("terminal", "its output is recorded", !isRecorded && "the recording lacks it"));
  } finally {
    await terminal.close(RUN);
  }
  return [
    ...checks,
    expectation("terminal", "it closes", (await terminal.list()).terminals.has(RUN) && "it is still open"),
  ];
}
