import * as z from "zod";
import type { Trust } from "./authors.ts";
import type { LinearClient } from "./client.ts";
import { HISTORY_PAGE } from "./queries.ts";
import { authorNode, time, userNode } from "./shapes.ts";

const entryNode = authorNode.extend({
  updatedAt: time,
  toTitle: z.string().nullable(),
  updatedDescription: z.boolean().nullable(),
  editors: z.array(userNode).nullable(),
});

export async function outsiderEditedAt(client: LinearClient, trust: Trust, id: string): Promise<number | undefined> {
  const entries = await client.all(HISTORY_PAGE, entryNode, { id });
  const times = entries.flatMap((entry) => {
    const editors = (entry.editors ?? []).map((user) => ({ user }));
    // Text that is edited together has its editors and no single actor. With neither, an integration wrote it.
    const authors = entry.user || entry.botActor || editors.length === 0 ? [entry, ...editors] : editors;
    const isEdit = entry.toTitle !== null || entry.updatedDescription === true;
    return isEdit && !authors.every(trust) ? Date.parse(entry.updatedAt) : [];
  });
  return times.length > 0 ? Math.max(...times) : undefined;
}
