import type { Agent } from "../../domain/agent.ts";
import type { ModelDefinition } from "../../domain/config.ts";
import type { Host } from "../../domain/host.ts";
import { claudeAgent } from "./claude/agent.ts";
import { codexAgent } from "./codex/agent.ts";
import { type CommandLine, readCommandLine } from "./common/command-line.ts";
import { withLoginSecrets } from "./common/login-secrets.ts";
import { plainAgent } from "./plain.ts";
import { presetAgent } from "./presets/agent.ts";
import { COPILOT } from "./presets/copilot.ts";
import { GEMINI } from "./presets/gemini.ts";
import { OPENCODE } from "./presets/opencode.ts";
import { AGY, CURSOR } from "./presets/presets.ts";

/** By the name of the program, or of its package. */
const ADAPTERS: [RegExp, (host: Host, line: CommandLine) => Agent][] = [
  [/^(claude|@anthropic-ai\/claude-code)$/, claudeAgent],
  [/^(codex|@openai\/codex)$/, codexAgent],
  [/^cursor-agent$/, presetAgent(CURSOR)],
  [/^(gemini|@google\/gemini-cli)$/, presetAgent(GEMINI)],
  [/^(copilot|@github\/copilot)$/, presetAgent(COPILOT)],
  [/^opencode(-ai)?$/, presetAgent(OPENCODE)],
  [/^agy$/, presetAgent(AGY)],
];

/** The adapter for the program that `cmd` runs. Rejects with an `input` CrewError when `cmd` runs none. */
export async function openAgent(host: Host, definition: ModelDefinition): Promise<Agent> {
  const line = readCommandLine(definition.cmd, host);
  const [, open = plainAgent] = ADAPTERS.find(([names]) => names.test(line.name)) ?? [];
  return withLoginSecrets(host, open(host, line));
}
