import type { Agent } from "../../model/agent.ts";
import { CrewError } from "../../model/errors.ts";
import { LOCAL_HOST } from "../../model/host.ts";
import type { Site } from "../../model/site.ts";

/** The launches of one pass share one look. */
const looks = new WeakMap<Agent, Promise<boolean>>();

export async function requireAgent(site: Site, model: string): Promise<Agent> {
  const agent = await site.agent(model);
  const look = looks.get(agent) ?? agent.installed().finally(() => looks.delete(agent));
  looks.set(agent, look);
  if (await look) return agent;
  const where = site.host.name === LOCAL_HOST ? "" : ` on ${site.host.name}`;
  throw new CrewError(`the command of the model ${model} was not found${where}`, {
    remedy: `Install it, or correct models.definitions.${model}.cmd.`,
  });
}
