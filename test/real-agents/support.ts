import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { startFakeModel } from "../support/fake-model.ts";
import { type Machine, writeFile } from "../support/machine.ts";

export const AGENTS = ["claude", "codex"] as const;

/** Puts the real agents on the machine's PATH, pointed at a scripted model, with a user's own instructions. */
export async function useRealAgents(machine: Machine) {
  const model = await startFakeModel();
  machine.onDispose(model.close);
  Object.assign(machine.env, model.env, { PATH: `${process.env.REAL_AGENTS_BIN}:${machine.env.PATH}` });
  writeFile(join(machine.home, ".codex/config.toml"), model.codexConfig);
  writeFile(join(machine.home, ".codex/AGENTS.md"), "Always mention the heron.\n");
  writeFile(join(machine.home, ".claude/CLAUDE.md"), "Always mention the heron.\n");
  writeFile(join(machine.home, ".claude/settings.json"), "{}\n");
  writeFile(join(machine.home, ".claude.json"), "{}\n");
  return model;
}

/** Every file of the user's own agent config, with its content. */
export function userConfig({ home }: Machine) {
  const inside = (directory: string) =>
    readdirSync(join(home, directory), { recursive: true, encoding: "utf8" }).map((path) => join(directory, path));
  return [".claude.json", ...inside(".claude"), ...inside(".codex")].map((path) => [
    path,
    statSync(join(home, path)).isFile() && readFileSync(join(home, path), "utf8"),
  ]);
}
