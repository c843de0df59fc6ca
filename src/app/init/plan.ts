import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { findConfig } from "../../config/load.ts";
import type { Dialogue } from "../../domain/dialogue.ts";
import { explain } from "../../domain/errors.ts";
import type { Step, TrackerPlan } from "../../domain/tracker-kind.ts";
import { configDir, expandHome } from "../../os/paths.ts";
import { backUp, confirmReplacing, withTilde } from "../../os/setup-files.ts";
import { localHost } from "../../wiring.ts";
import { describePlacement, place } from "../repos/clones.ts";
import { loadSource, saveSource } from "../repos/config-file.ts";
import { type AgentFlags, askAgents } from "./agents.ts";
import { configText } from "./config-text.ts";
import { askRepositories, type CloneFlags } from "./repositories.ts";
import { askTracker, type TrackerFlags } from "./tracker.ts";

/** Every answer can be given as a flag. */
export type InitFlags = TrackerFlags & CloneFlags & AgentFlags;

export interface InitPlan extends TrackerPlan {
  path: string;
  source: string;
  agent: string;
  repositories: string[];
  clones: Step[];
}

/** Asks everything, and changes nothing. */
export async function planInit(dialogue: Dialogue, flags: InitFlags): Promise<InitPlan> {
  const named = process.env.GROUNDCREW_CONFIG;
  const path = named ? resolve(expandHome(named)) : (findConfig() ?? join(configDir(), "config.ts"));
  const host = localHost();
  const replacing = existsSync(path);
  if (replacing) await confirmReplacing(dialogue, flags.force, path);
  const tracker = await askTracker(dialogue, flags);
  const { projectDir, placements } = await askRepositories(dialogue, flags, host);
  const repositories = placements.map(({ name }) => name);
  const agents = await askAgents(dialogue, flags, host);
  const planned = await tracker.finish({ ...agents, repository: repositories[0] ?? "" });
  const source = configText({ ...agents, tracker: tracker.configLines, projectDir, repositories });
  const { git } = await loadSource(path, source);
  // One may have been written while the questions were open.
  if (!replacing && existsSync(path)) await confirmReplacing(dialogue, flags.force, path);
  const clones = placements.flatMap((placement) => {
    const action = describePlacement(placement);
    return action === undefined ? [] : [{ action, apply: () => place(placement, git.remote) }];
  });
  const save = { action: `write ${withTilde(path)}`, apply: () => saveSource(path, source) };
  const files = [...planned.files, ...(existsSync(path) ? [backUp(path)] : []), save];
  return { ...planned, path, source, agent: agents.agent, repositories, clones, files };
}

export async function carryOut(dialogue: Dialogue, { clones, files, afterwards }: InitPlan): Promise<void> {
  const done = ({ action }: Step): void => dialogue.tell({ event: "done", message: `Done: ${action}` });
  async function perform(step: Step): Promise<void> {
    await step.apply();
    done(step);
  }
  for (const step of clones) await perform(step);
  // Writing a file does not wait. With a listener, Ctrl-C cannot end the process between two of them.
  const hold = (): void => {};
  process.on("SIGINT", hold);
  try {
    for (const step of files) {
      step.apply();
      done(step);
    }
  } finally {
    process.off("SIGINT", hold);
  }
  for (const step of afterwards) {
    await perform(step).catch((error: unknown) =>
      dialogue.tell({ event: "warning", message: `Could not ${step.action}: ${explain(error)}` }),
    );
  }
}
