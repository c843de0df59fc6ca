import * as z from "zod";
import type { LinearClient } from "./client.ts";
import { VIEWER } from "./queries.ts";

const text = z.string();
const viewer = z.object({ id: text, name: text, email: text, organization: z.object({ name: text }) });

type Viewer = Record<"id" | "name" | "email" | "workspace" | "keySource", string>;

/** Whose key it is. */
export async function readViewer(client: LinearClient): Promise<Viewer> {
  const { organization, ...person } = (await client.request(VIEWER, z.object({ viewer }))).viewer;
  return { ...person, workspace: organization.name, keySource: client.key.source };
}
