import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { startFakeModel } from "../support/fake-model.ts";
import { type Machine, writeFile } from "../support/machine.ts";

export const AGENTS = ["claude", "codex"] as const;
export const PRESETS = ["gemini", "opencode", "copilot"] as const;
/** For crew's config. */
export const MODELS = { definitions: Object.fromEntries(PRESETS.map((name) => [name, { cmd: name }])) };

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
  writeFile(join(machine.home, ".gemini/GEMINI.md"), "Always mention the heron.\n");
  writeFile(join(machine.home, ".gemini/settings.json"), '// Mine\r\n{ "general": { "vimMode": true } }\r\n');
  writeFile(join(machine.home, ".copilot/copilot-instructions.md"), "Always mention the heron.\n");
  writeFile(join(machine.home, ".config/opencode/AGENTS.md"), "Always mention the heron.\n");
  const provider = { anthropic: { options: { baseURL: `${model.url}/v1` } } };
  const opencode = JSON.stringify({ model: "anthropic/claude-sonnet-4-6", provider });
  writeFile(join(machine.home, ".config/opencode/opencode.json"), opencode);
  return model;
}

/** Every file of the user's own agent config, with its content. */
export function userConfig({ home }: Machine) {
  const inside = (directory: string) =>
    readdirSync(join(home, directory), { recursive: true, encoding: "utf8" }).map((path) => join(directory, path));
  return [".claude.json", ...[".claude", ".codex", ".gemini", ".copilot", ".config/opencode"].flatMap(inside)].map(
    (path) => [path, statSync(join(home, path)).isFile() && readFileSync(join(home, path), "utf8")],
  );
}
