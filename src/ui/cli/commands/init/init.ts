import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { allChecks } from "../../../../app/doctor/doctor.ts";
import { allPass } from "../../../../app/doctor/trying.ts";
import { describePlacement, place } from "../../../../app/repos/clones.ts";
import { loadSource, saveSource } from "../../../../app/repos/config-file.ts";
import { findConfig } from "../../../../config/load.ts";
import type { Check } from "../../../../domain/check.ts";
import { explain } from "../../../../domain/errors.ts";
import { configDir, expandHome } from "../../../../os/paths.ts";
import { localHost } from "../../../../wiring.ts";
import { renderChecks } from "../../../terminal/checks.ts";
import { withProgress } from "../../../terminal/progress.ts";
import { table } from "../../../terminal/table.ts";
import type { Handler } from "../../command.ts";
import { askAgents } from "./agents.ts";
import { configText, withTilde } from "./config-text.ts";
import { type Dialogue, unattendedDialogue } from "./dialogue.ts";
import type { InitOptions } from "./options.ts";
import { askRepositories } from "./repositories.ts";
import { applyTogether, backUp, confirmReplacing, reportDone, type Step } from "./steps.ts";
import { askTracker } from "./tracker.ts";

interface Plan {
  source: string;
  agent: string;
  repositories: string[];
  clones: Step[];
  files: Step[];
  /** The config works without these. */
  afterwards: Step[];
  advice: string[];
}

function configPath(): string {
  const named = process.env.GROUNDCREW_CONFIG;
  return named ? resolve(expandHome(named)) : (findConfig() ?? join(configDir(), "config.ts"));
}

/** Asks everything, and changes nothing. */
async function interview(dialogue: Dialogue, options: InitOptions, path: string): Promise<Plan> {
  const host = localHost();
  const replacing = existsSync(path);
  if (replacing) await confirmReplacing(dialogue, options, path);
  const tracker = await askTracker(dialogue, options);
  const { projectDir, placements } = await askRepositories(dialogue, options, host);
  const repositories = placements.map(({ name }) => name);
  const agents = await askAgents(dialogue, options, host);
  const { files, afterwards, advice } = await tracker.finish(agents, repositories[0] ?? "");
  const source = configText({ ...agents, tracker: tracker.config, projectDir, repositories });
  const { git } = await loadSource(path, source);
  // One may have been written while the questions were open.
  if (!replacing && existsSync(path)) await confirmReplacing(dialogue, options, path);
  const clones = placements.flatMap((placement) => {
    const action = describePlacement(placement);
    return action === undefined ? [] : [{ action, apply: () => place(placement, git.remote) }];
  });
  const save = { action: `write ${withTilde(path)}`, apply: () => saveSource(path, source) };
  return {
    source,
    agent: agents.agent,
    repositories,
    clones,
    files: [...files, ...(existsSync(path) ? [backUp(path)] : []), save],
    afterwards,
    advice,
  };
}

async function carryOut(dialogue: Dialogue, { clones, files, afterwards }: Plan): Promise<void> {
  for (const step of clones) {
    await step.apply();
    reportDone(dialogue, step);
  }
  applyTogether(dialogue, files);
  for (const step of afterwards) {
    try {
      await step.apply();
      reportDone(dialogue, step);
    } catch (error) {
      dialogue.tell({ event: "warning", message: `Could not ${step.action}: ${explain(error)}` });
    }
  }
}

function headline(agent: string, checks: readonly Check[]): string {
  if (!allPass(checks)) return "The config is written. Mend what failed above, then:";
  const login = checks.find(({ name }) => name === `model ${agent} login`);
  return login?.result === "warn"
    ? `One thing is left: ${agent} has no login. ${login.remedy} Then:`
    : "crew is ready. Next:";
}

function whatNext({ agent, repositories, advice }: Plan, checks: readonly Check[]): string {
  const where = repositories.length > 1 ? ` --repo ${repositories[0]}` : "";
  const commands = [
    ...(allPass(checks) ? [] : [["crew doctor --fix", "mend what it can, and check again"]]),
    [`crew new "<task>"${where}`, "file a ticket and start its agent now"],
    ["crew run --watch", "work every labelled ticket as it comes"],
    ["crew selftest", "have each agent do a tiny throw-away task"],
  ];
  return [headline(agent, checks), ...table(commands).map((line) => `  ${line}`), "", ...advice].join("\n");
}

async function setUp(dialogue: Dialogue, options: InitOptions): Promise<number> {
  const path = configPath();
  const plan = await interview(dialogue, options, path);
  if (options.dryRun) {
    dialogue.tell({ event: "config", message: plan.source, path });
    for (const { action } of [...plan.clones, ...plan.files, ...plan.afterwards]) {
      dialogue.tell({ event: "planned", message: `Would ${action}` });
    }
    dialogue.tell({ event: "next", message: "Nothing was changed.", ok: true, config: path });
    return 0;
  }
  await carryOut(dialogue, plan);
  dialogue.tell({ event: "checking", message: "Checking the set-up, as `crew doctor` does" });
  const checks = await withProgress("Checking", allChecks);
  const ok = allPass(checks);
  dialogue.tell(
    { event: "checks", message: ok ? "No check failed" : "A check failed", ok, checks },
    renderChecks(checks),
  );
  dialogue.tell({ event: "next", message: whatNext(plan, checks), ok, config: path });
  return ok ? 0 : 1;
}

export const init: Handler<InitOptions> = async (_, options) => {
  const attended = process.stdin.isTTY && process.stdout.isTTY && !(options.json || options.yes || options.keyStdin);
  const dialogue = attended ? (await import("./terminal-dialogue.ts")).terminalDialogue() : unattendedDialogue(options);
  try {
    return await setUp(dialogue, options);
  } catch (error) {
    dialogue.tell({ event: "error", message: explain(error) });
    throw error;
  }
};
