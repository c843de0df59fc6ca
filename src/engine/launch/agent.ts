import type { Agent } from "../../domain/agent.ts";
import { CrewError } from "../../domain/errors.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import type { Site } from "../../domain/site.ts";
import { recent } from "../recent.ts";

const FRESH_MS = 2000;

const look = recent((agent: Agent) => agent.installed().catch(() => false));

/** A plan and the launches that follow from it share one look. Only a find is trusted. */
export async function isInstalled(agent: Agent): Promise<boolean> {
  return (await look(agent, Date.now() - FRESH_MS)) || agent.installed();
}

export async function requireAgent(site: Site, name: string): Promise<Agent> {
  const agent = await site.agent(name);
  if (await isInstalled(agent)) return agent;
  const where = site.host.name === LOCAL_HOST ? "" : ` on ${site.host.name}`;
  throw new CrewError(`the command of the model ${name} was not found${where}`, {
    remedy: `Install it, or correct models.definitions.${name}.cmd.`,
  });
}
