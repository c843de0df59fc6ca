import type { ResolvedConfig } from "../domain/config.ts";
import { AGENT_LABEL_PREFIX, agentLabels, type Ticket } from "../domain/ticket.ts";
import type { World } from "../domain/world.ts";
import type { Refusal } from "./candidates.ts";

type Request = { models: string[]; warnings: string[] } | Refusal;

/** The models that the ticket's labels allow, the default first. */
function requestedModels(ticket: Ticket, { models }: ResolvedConfig): Request {
  const defined = Object.keys(models.definitions);
  const names = new Set(agentLabels(ticket).map((label) => label.slice(AGENT_LABEL_PREFIX.length)));
  names.delete("remote");
  const named = defined.filter((model) => names.has(model.toLowerCase()));
  if (named.length > 1) {
    const labels = named.map((model) => AGENT_LABEL_PREFIX + model).join(" and ");
    return { reason: `has the labels ${labels}; remove all but one`, held: true };
  }
  if (named.length === 1) return { models: named, warnings: [] };
  if (names.has("any")) return { models: [...new Set([models.default, ...defined])], warnings: [] };
  const warnings = [...names].map(
    (name) =>
      `the label ${AGENT_LABEL_PREFIX}${name} names no model in models.definitions, so ${models.default} is used`,
  );
  return { models: [models.default], warnings };
}

export function chooseModel(
  ticket: Ticket,
  world: World,
  config: ResolvedConfig,
  limit: number,
): { model: string; warnings: string[] } | Refusal {
  const request = requestedModels(ticket, config);
  if ("reason" in request) return request;
  const observed = request.models.flatMap((model) => {
    const observation = world.models.get(model);
    return observation ? [{ model, ...observation }] : [];
  });
  if (observed.length < request.models.length) {
    return { reason: "reading the models' session use", held: false, needs: { models: request.models } };
  }

  // With nothing installed the default is tried, and its failure names the missing command.
  const installed = observed.filter((each) => each.installed);
  const choices = installed.length > 0 ? installed : observed.slice(0, 1);
  const [first, ...others] = choices.filter(({ sessionUse = 0 }) => sessionUse <= limit);
  if (first === undefined) {
    const uses = choices.map(({ model, sessionUse = 0 }) => `${model} is at ${Math.round(sessionUse)}%`).join(", ");
    return { reason: `${uses} of its session, over the limit of ${limit}%`, held: false };
  }
  const least = others.reduce(
    (best, next) => ((next.sessionUse ?? Number.POSITIVE_INFINITY) < (best.sessionUse ?? 0) ? next : best),
    first,
  );
  return { model: least.model, warnings: request.warnings };
}
