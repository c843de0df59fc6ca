import { openAccount } from "../../adapters/trackers/linear/account.ts";
import type { LinearClient } from "../../adapters/trackers/linear/client.ts";
import { findApiKey } from "../../adapters/trackers/linear/key.ts";
import { ALL_LABELS } from "../../adapters/trackers/linear/queries.ts";
import type { LabelNode } from "../../adapters/trackers/linear/shapes.ts";
import { labelName } from "../../adapters/trackers/linear/tickets.ts";
import type { Check } from "../../domain/check.ts";
import type { Site } from "../../domain/site.ts";
import { AGENT_LABEL_PREFIX } from "../../domain/ticket.ts";
import type { Crew } from "../../engine/crew.ts";
import { installedModels } from "./models.ts";
import { allPass, trying } from "./trying.ts";

/** Of the labels that pick one of these models, or any, those that the workspace lacks. */
export async function missingLabels(account: LinearClient, models: readonly string[]): Promise<string[]> {
  const present = new Set((await account.all<LabelNode>(ALL_LABELS, {})).map(labelName));
  return [...models, "any"].map((model) => AGENT_LABEL_PREFIX + model).filter((label) => !present.has(label));
}

export async function trackerChecks(crew: Crew, agents: Site["agent"], offline: boolean): Promise<Check[]> {
  const { linear } = crew.config;
  if (linear && offline) {
    const { source } = findApiKey(linear.apiKeyFile, process.env);
    return [{ name: "Linear key", result: "pass", detail: `found in ${source}` }];
  }
  const checks = await (await crew.tracker()).check();
  if (!linear || !allPass(checks)) return checks;
  const name = "Linear labels";
  const labels = await trying(name, async () => {
    const missing = await missingLabels(openAccount(linear, process.env), await installedModels(crew.config, agents));
    if (missing.length === 0) return { name, result: "pass", detail: "one for each installed agent" };
    return { name, result: "warn", detail: `${missing.join(", ")} missing`, remedy: "Run: crew doctor --fix" };
  });
  return [...checks, ...labels];
}
