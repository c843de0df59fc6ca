import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../../src/config/load.ts";
import { type FakeLinearOptions, startFakeLinear } from "../support/fake-linear.ts";
import { CREW_BIN, type Machine } from "../support/machine.ts";
import { createRepository } from "../support/repository.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useMachine } from "../support/use-machine.ts";

/** Leaves on PATH the machine's own programs, and the system's apart from these. */
export function hidePrograms(machine: Machine, hidden: string[]) {
  const [own, ...directories] = machine.env.PATH.split(":");
  const system = machine.program("../system/.keep", "").replace("/.keep", "");
  const seen = new Set(hidden);
  for (const directory of directories) {
    let names: string[] = [];
    try {
      names = readdirSync(directory);
    } catch {}
    for (const name of names) {
      if (!seen.has(name)) symlinkSync(join(directory, name), join(system, name));
      seen.add(name);
    }
  }
  machine.env.PATH = `${own}:${system}`;
}

export const REAL_AGENTS = ["claude", "codex", "cursor-agent", "gemini", "copilot", "opencode", "agy"];

/** Someone with a clone, the stand-in claude and a Linear key, and no config. */
export async function useNewcomer(options?: FakeLinearOptions) {
  const machine = useMachine();
  const linear = await startFakeLinear(options);
  machine.onDispose(() => linear.close());
  const repository = await createRepository(machine);
  hidePrograms(machine, REAL_AGENTS);
  installClaude(machine);
  const configDir = join(machine.home, ".config/groundcrew");
  return {
    machine,
    linear,
    repository,
    configDir,
    configPath: join(configDir, "config.ts"),
    keyFile: join(configDir, "linear-key"),
    config: async () => (await loadConfig(machine.env)).config,
    /** With the key on stdin. */
    init: (...args: string[]) =>
      machine.run([process.execPath, CREW_BIN, "init", "--api-url", linear.url, "--key-stdin", ...args], {
        input: `${linear.apiKey}\r\n`,
      }),
  };
}
