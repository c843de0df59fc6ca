import type { Agent } from "../../domain/agent.ts";
import { CrewError } from "../../domain/errors.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import type { Site } from "../../domain/site.ts";

const FRESH_MS = 2000;

const looks = new WeakMap<Agent, { at: number; installed: Promise<boolean> }>();

/** A plan and the launches that follow from it share one look. */
export function isInstalled(agent: Agent): Promise<boolean> {
  const last = looks.get(agent);
  const look =
    last && performance.now() - last.at < FRESH_MS ? last : { at: performance.now(), installed: agent.installed() };
  looks.set(agent, look);
  // A failure is not remembered.
  look.installed.then(
    (found) => found || looks.delete(agent),
    () => looks.delete(agent),
  );
  return look.installed;
}

export async function requireAgent(site: Site, name: string): Promise<Agent> {
  const agent = await site.agent(name);
  if (await isInstalled(agent)) return agent;
  const where = site.host.name === LOCAL_HOST ? "" : ` on ${site.host.name}`;
  throw new CrewError(`the command of the model ${name} was not found${where}`, {
    remedy: `Install it, or correct models.definitions.${name}.cmd.`,
  });
}
