import { LinearClient } from "./client.ts";
import { ensureLabels } from "./labels.ts";
import { batchedWrites } from "./mutations.ts";
import { wholeProject } from "./project.ts";
import { ALL_PROJECTS, VIEWER } from "./queries.ts";
import type { ProjectNode } from "./shapes.ts";
import type { Team } from "./statuses.ts";

// What a set-up wizard needs before there is a config.

export interface Viewer {
  id: string;
  name: string;
  email: string;
  workspace: string;
  /** `LINEAR_API_KEY`, or the key file's path. */
  keySource: string;
}

export interface ProjectChoice {
  name: string;
  url: string;
  /** Fit for `linear.projectSlug`. */
  slug: string;
  teams: Team[];
}

export function openAccount(
  config: { apiUrl: string; apiKeyFile?: string | undefined },
  env: NodeJS.ProcessEnv,
): LinearClient {
  return new LinearClient(config, env);
}

export async function readViewer(account: LinearClient): Promise<Viewer> {
  type Answer = { viewer: Pick<Viewer, "id" | "name" | "email"> & { organization: { name: string } } };
  const { organization, ...person } = (await account.request<Answer>(VIEWER)).viewer;
  return { ...person, workspace: organization.name, keySource: account.key.source };
}

export async function listProjects(account: LinearClient): Promise<ProjectChoice[]> {
  const nodes = await account.all<ProjectNode & { slugId: string; url: string }>(ALL_PROJECTS, {});
  return Promise.all(
    nodes.map(async (node) => ({
      name: node.name,
      url: node.url,
      slug: node.url.split("/").find((part) => part.endsWith(node.slugId)) ?? node.slugId,
      teams: (await wholeProject(account, node)).teams,
    })),
  );
}

/** Gives the names that it created. */
export async function createMissingLabels(account: LinearClient, names: string[]): Promise<string[]> {
  const labels = await ensureLabels(account, batchedWrites(account), names);
  return labels.filter(({ created }) => created).map(({ name }) => name);
}
