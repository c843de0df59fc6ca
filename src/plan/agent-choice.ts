import type { ResolvedConfig } from "../domain/config.ts";
import { because } from "../domain/reason.ts";
import { AGENT_LABEL_PREFIX, agentLabels, type Ticket } from "../domain/ticket.ts";
import type { World } from "../domain/world.ts";
import { hold, type Refusal } from "./candidates.ts";

type Request = { agents: string[]; warnings: string[] } | Refusal;

/** The agents that the ticket's labels allow, the default first. */
function requestedAgents(ticket: Ticket, { models }: ResolvedConfig): Request {
  const defined = Object.keys(models.definitions);
  const names = new Set(agentLabels(ticket).map((label) => label.slice(AGENT_LABEL_PREFIX.length)));
  names.delete("remote");
  const named = defined.filter((agent) => names.has(agent.toLowerCase()));
  if (named.length > 1) {
    const labels = named.map((agent) => AGENT_LABEL_PREFIX + agent).join(" and ");
    return hold(
      "bad-ticket",
      `has the labels ${labels}; remove all but one, or reply on the ticket with the name of one`,
    );
  }
  if (named.length === 1) return { agents: named, warnings: [] };
  if (names.has("any")) return { agents: [...new Set([models.default, ...defined])], warnings: [] };
  const warnings = [...names].map(
    (name) =>
      `the label ${AGENT_LABEL_PREFIX}${name} names no model in models.definitions, so ${models.default} is used`,
  );
  return { agents: [models.default], warnings };
}

export function chooseAgent(
  ticket: Ticket,
  world: World,
  config: ResolvedConfig,
  limit: number,
): { agent: string; warnings: string[] } | Refusal {
  const request = requestedAgents(ticket, config);
  if ("reason" in request) return request;
  const observed = request.agents.flatMap((agent) => {
    const observation = world.agents.get(agent);
    return observation ? [{ agent, ...observation }] : [];
  });
  if (observed.length < request.agents.length) {
    return {
      reason: because("observing", "reading the models' session use"),
      held: false,
      needs: { agents: request.agents },
    };
  }

  // With nothing installed the default is tried, and its failure names the missing command.
  const installed = observed.filter((each) => each.installed);
  const choices = installed.length > 0 ? installed : observed.slice(0, 1);
  const [first, ...others] = choices.filter(({ sessionUse = 0 }) => sessionUse <= limit);
  if (first === undefined) {
    const uses = choices.map(({ agent, sessionUse = 0 }) => `${agent} is at ${Math.round(sessionUse)}%`).join(", ");
    return { reason: because("session-limit", `${uses} of its session, over the limit of ${limit}%`), held: false };
  }
  const least = others.reduce(
    (best, next) => ((next.sessionUse ?? Number.POSITIVE_INFINITY) < (best.sessionUse ?? 0) ? next : best),
    first,
  );
  return { agent: least.agent, warnings: request.warnings };
}
