import { choose, type Dialogue } from "../../domain/dialogue.ts";
import type { Host } from "../../domain/host.ts";
import { isOnPath } from "../../os/on-path.ts";

const NONE = "none";
const BUILT_IN = ["claude", "codex"];
/** By model name, the most capable adapters first. */
const PROGRAMS: Record<string, string> = {
  claude: "claude",
  codex: "codex",
  cursor: "cursor-agent",
  gemini: "gemini",
  copilot: "copilot",
  opencode: "opencode",
  agy: "agy",
};

export type AgentFlags = { agent?: string; reviewer?: string };

export interface AgentAnswers {
  agent: string;
  reviewer: string | undefined;
  /** Those installed or chosen. */
  models: string[];
  /** The command of each that the config has to define. */
  commands: Record<string, string>;
}

export async function askAgents(dialogue: Dialogue, options: AgentFlags, host: Host): Promise<AgentAnswers> {
  const known = Object.keys(PROGRAMS);
  const present = await Promise.all(Object.values(PROGRAMS).map((program) => isOnPath(host, program)));
  const installed = known.filter((_, index) => present[index]);
  if (installed.length > 0)
    dialogue.tell({ event: "found", message: `Agents: ${installed.join(", ")}`, agents: installed });
  else
    dialogue.tell({
      event: "warning",
      message: "No coding agent is on PATH. Choose one, and the checks will say how to install it.",
    });

  // A flag may name one that is still to be installed.
  const offered = (given: string | undefined): { value: string }[] =>
    (given === undefined && installed.length > 0 ? installed : known).map((value) => ({ value }));
  const agent = await choose(
    dialogue,
    options.agent ?? (installed.length === 1 ? installed[0] : undefined),
    {
      message: "Which agent works tickets, unless a label picks another?",
      flag: "--agent <name>",
      proposal: installed[0] ?? "claude",
    },
    offered(options.agent),
  );
  const chosen = await choose(
    dialogue,
    options.reviewer,
    {
      message: "Should an agent review each change before it is delivered?",
      flag: "--reviewer <name>",
      proposal: NONE,
    },
    [
      { value: NONE, label: "No reviewer" },
      ...offered(options.reviewer).map(({ value }) => ({ value, label: `Yes, ${value}`, hint: "uses more tokens" })),
    ],
  );
  const models = known.filter((model) => [...installed, agent, chosen].includes(model));
  const commands = Object.entries(PROGRAMS).filter(([model]) => models.includes(model) && !BUILT_IN.includes(model));
  return { agent, reviewer: chosen === NONE ? undefined : chosen, models, commands: Object.fromEntries(commands) };
}
