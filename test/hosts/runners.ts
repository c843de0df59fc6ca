import type { Command } from "../../src/domain/host.ts";
import type { RunnerConfig } from "../../src/domain/runner.ts";
import { execScript } from "../../src/os/shell.ts";
import { openRunner } from "../../src/wiring.ts";
import { type Machine, writeFile } from "../support/machine.ts";
import { startSshd } from "../support/sshd.ts";
import { startSprites } from "../support/stand-ins/sprite.ts";

export async function open(machine: Machine, config: RunnerConfig) {
  const runner = await openRunner(config, machine.host());
  machine.onDispose(() => runner.close());
  return runner;
}

export const PROVIDERS = {
  ssh: async (machine: Machine) => ({ ...(await startSshd(machine)), urls: [] as string[] }),
  sprite: async (machine: Machine) => {
    const platform = await startSprites(machine);
    return { ...platform, ...platform.add() };
  },
};

/** Runs the command in a local terminal, and gives a way to read the screen. */
export async function inTerminal(machine: Machine, command: Command, name = "terminal") {
  const script = writeFile(`${machine.root}/${name}.sh`, `unset TMUX\n${execScript(command)}`);
  // A server that ends with its last session could be ending just as the next test asks it for one.
  await machine.tmux(
    "set",
    "-s",
    "exit-empty",
    "off",
    ";",
    "new-session",
    "-d",
    "-x",
    "200",
    "-s",
    name,
    "/bin/sh",
    script,
  );
  return async () => (await machine.tmux("capture-pane", "-p", "-t", name)).stdout;
}

export async function isRunning(machine: Machine, pid: string) {
  return /^[^Z]/.test((await machine.run(["ps", "-o", "stat=", "-p", pid.trim()])).stdout.trim());
}
