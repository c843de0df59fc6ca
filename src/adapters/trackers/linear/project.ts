import type * as z from "zod";
import { badInput } from "../../../domain/errors.ts";
import type { LinearClient } from "./client.ts";
import type { LinearConfig } from "./options.ts";
import { PROJECT, STATES_PAGE, TEAMS_PAGE } from "./queries.ts";
import { projectAnswer, type projectNode, stateNode, teamNode } from "./shapes.ts";
import type { Team } from "./statuses.ts";

export interface Project {
  id: string;
  name: string;
  teams: Team[];
}

type ProjectAnswer = z.output<typeof projectAnswer>;
type ProjectNode = z.output<typeof projectNode>;

export async function wholeTeam(client: LinearClient, { id, key, states }: z.output<typeof teamNode>): Promise<Team> {
  return { id, key, states: await client.all(STATES_PAGE, stateNode, { id }, states) };
}

export async function wholeProject(client: LinearClient, { id, name, teams }: ProjectNode): Promise<Project> {
  const nodes = await client.all(TEAMS_PAGE, teamNode, { id }, teams);
  return { id, name, teams: await Promise.all(nodes.map((node) => wholeTeam(client, node))) };
}

/** To Linear, a wrong slug is only a filter that matches nothing. */
export function configuredProject(client: LinearClient, config: LinearConfig, answer: ProjectAnswer): Promise<Project> {
  const [node] = answer.projects.nodes;
  if (node) return wholeProject(client, node);
  throw badInput(
    `Linear has no project "${config.projectSlug}" that this key can see`,
    "Set linear.projectSlug to the project's URL, and check that the key is for that workspace and team.",
  );
}

export async function readProject(client: LinearClient, config: LinearConfig): Promise<Project> {
  return configuredProject(client, config, await client.request(PROJECT, projectAnswer, { slug: config.slugId }));
}
