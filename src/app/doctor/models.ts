import { type Check, trying } from "../../domain/check.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import type { Site } from "../../domain/site.ts";

/** Asking one of these for the agent's version may download the agent. */
const PACKAGE_RUNNER = /\b(?:npx|pnpx|bunx|uvx|dlx|npm exec)\b/;

/** What the config has this model do: `default`, and the roles of the team. */
function usesOf({ models, team }: ResolvedConfig, model: string): string[] {
  const roles = Object.entries(team).flatMap(([role, member]) =>
    typeof member === "object" && (member.agent ?? models.default) === model ? [role] : [],
  );
  return [...(model === models.default ? ["default"] : []), ...roles];
}

async function checkModel(
  config: ResolvedConfig,
  agents: Site["agent"],
  model: string,
  offline: boolean,
): Promise<Check[]> {
  const uses = usesOf(config, model);
  const cmd = config.models.definitions[model]?.cmd ?? "";
  const name = `model ${model}${uses.length > 0 ? ` (${uses.join(", ")})` : ""}`;
  const agent = await agents(model);
  if (offline && PACKAGE_RUNNER.test(cmd) && (await agent.installed())) {
    return [{ name, result: "pass", detail: "not run, since that may download it" }];
  }
  return (await agent.check()).map((check) => {
    const named = { ...check, name: check.name.endsWith(" login") ? `model ${model} login` : name };
    // Few people install both of the models that come defined.
    if (named.result !== "fail" || cmd !== model || uses.length > 0) return named;
    return { ...named, result: "warn", remedy: `Only tickets labelled agent-${model} need it. ${named.remedy}` };
  });
}

export async function modelChecks(config: ResolvedConfig, agents: Site["agent"], offline: boolean): Promise<Check[]> {
  const checks = Object.keys(config.models.definitions).map((model) =>
    trying(`model ${model}`, () => checkModel(config, agents, model, offline)),
  );
  return (await Promise.all(checks)).flat();
}

export async function installedModels(config: ResolvedConfig, agents: Site["agent"]): Promise<string[]> {
  const models = Object.keys(config.models.definitions);
  const installed = await Promise.all(
    models.map((model) =>
      agents(model).then(
        (agent) => agent.installed(),
        () => false,
      ),
    ),
  );
  return models.filter((_, index) => installed[index]);
}
