import { join } from "node:path";
import * as z from "zod";
import type { ResolvedConfig } from "../domain/config.ts";
import { CrewError } from "../domain/errors.ts";
import { stateDir } from "../os/paths.ts";
import { DEFAULT_PROMPT } from "./default-prompt.ts";
import { type Places, path, section, template, text } from "./fields.ts";
import type { Config } from "./input.ts";
import { describeIssues, wordIssue } from "./mistakes.ts";
import { gitSection } from "./sections/git.ts";
import { modelMistakes, modelsSection } from "./sections/models.ts";
import { orchestratorSection } from "./sections/orchestrator.ts";
import { remoteSection } from "./sections/remote.ts";
import { sandboxMistakes, sandboxSection } from "./sections/sandbox.ts";
import { gatesSection, teamMistakes, teamSection } from "./sections/team.ts";
import { linearSection, trackerMistakes } from "./sections/tracker.ts";
import { workspaceSection } from "./sections/workspace.ts";

/** They read the raw config, because zod skips a check across keys once any one key is wrong. */
const CROSS_CHECKS = [trackerMistakes, modelMistakes, sandboxMistakes, teamMistakes];

function configSchema(places: Places): z.ZodType<ResolvedConfig, Config> {
  const logFile = join(stateDir({ ...places.env, HOME: places.home }), "groundcrew.log");
  return section({
    linear: linearSection(places).optional(),
    tickets: section({ directory: path(places) }).optional(),
    git: gitSection.prefault({}),
    workspace: workspaceSection(places),
    orchestrator: orchestratorSection.prefault({}),
    models: modelsSection.prefault({}),
    prompts: section({
      initial: template(["ticket", "worktree", "title", "description"]).default(DEFAULT_PROMPT),
    }).prefault({}),
    team: teamSection.prefault({}),
    gates: gatesSection.prefault({}),
    delivery: z.enum(["pull-request", "approve", "branch"]).default("pull-request"),
    workspaceKind: z.enum(["auto", "tmux", "cmux"]).default("auto"),
    sandbox: sandboxSection(places).prefault({}),
    spares: section({
      perRepository: z.int().min(0).max(32).default(2),
      maximumMegabytes: z.number().min(0).default(5000),
    }).prefault({}),
    rescue: section({ keepBulkyDays: z.number().positive().default(30) }).prefault({}),
    remote: remoteSection(places).prefault({}),
    notifications: section({ desktop: z.boolean().default(true), command: text.optional() }).prefault({}),
    logging: section({ file: path(places).default(logFile) }).prefault({}),
  }).transform((config) => {
    const kind = config.tickets ? "markdown" : "linear";
    return { ...config, source: { name: kind, kind, identity: `${kind}:${config.tickets?.directory ?? ""}` } };
  });
}

/** Checks a config and fills in its defaults, or throws one error that lists every mistake by key. */
export function resolveConfig(raw: unknown, options: Places): ResolvedConfig {
  // Compiling a parser costs more than the one parse that it would speed up.
  const result = configSchema(options).safeParse(raw, { error: wordIssue, jitless: true });
  const mistakes = [...describeIssues(result.error?.issues ?? []), ...CROSS_CHECKS.flatMap((check) => check(raw))];
  if (result.success && mistakes.length === 0) return result.data;
  const lines = mistakes.map(({ key, problem }) => `  ${key}: ${problem}`).sort();
  const count = lines.length === 1 ? "a mistake" : `${lines.length} mistakes`;
  throw new CrewError(`The config has ${count}:\n${lines.join("\n")}`, { kind: "input" });
}
