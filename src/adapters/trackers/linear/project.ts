import type { LinearConfig } from "../../../domain/config.ts";
import { CrewError } from "../../../domain/errors.ts";
import type { LinearClient } from "./client.ts";
import { STATES_PAGE, TEAMS_PAGE } from "./queries.ts";
import type { ProjectNode, TeamNode } from "./shapes.ts";
import type { Team } from "./statuses.ts";

export interface Project {
  id: string;
  name: string;
  teams: Team[];
}

export interface ProjectAnswer {
  projects: { nodes: ProjectNode[] };
}

export async function wholeTeam(client: LinearClient, { id, key, states }: TeamNode): Promise<Team> {
  return { id, key, states: await client.all(STATES_PAGE, { id }, states) };
}

export async function wholeProject(client: LinearClient, { id, name, teams }: ProjectNode): Promise<Project> {
  const nodes = await client.all(TEAMS_PAGE, { id }, teams);
  return { id, name, teams: await Promise.all(nodes.map((node) => wholeTeam(client, node))) };
}

/** To Linear, a wrong slug is only a filter that matches nothing. */
export function configuredProject(client: LinearClient, config: LinearConfig, answer: ProjectAnswer): Promise<Project> {
  const [node] = answer.projects.nodes;
  if (node) return wholeProject(client, node);
  throw new CrewError(`Linear has no project "${config.projectSlug}" that this key can see`, {
    kind: "input",
    remedy: "Set linear.projectSlug to the project's URL, and check that the key is for that workspace and team.",
  });
}
