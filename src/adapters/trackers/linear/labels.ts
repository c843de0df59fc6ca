import { randomUUID } from "node:crypto";
import * as z from "zod";
import { AGENT_LABEL_PREFIX } from "../../../domain/ticket.ts";
import type { LinearClient } from "./client.ts";
import { unlessRefused } from "./errors.ts";
import { batchedWrites } from "./mutations.ts";
import { ALL_LABELS } from "./queries.ts";
import { labelNode } from "./shapes.ts";
import { labelName } from "./tickets.ts";

const team = z.object({ id: z.string() }).nullable();
const workspaceLabel = z.object({ ...labelNode.shape, id: z.string(), isGroup: z.boolean(), team });

/** Of the labels that pick one of these models, or any, those that the workspace lacks. */
export async function missingLabels(client: LinearClient, models: readonly string[]): Promise<string[]> {
  const present = new Set((await client.all(ALL_LABELS, labelNode, {})).map(labelName));
  return [...models, "any"].map((model) => AGENT_LABEL_PREFIX + model).filter((label) => !present.has(label));
}

/** Gives each label's id, for one team or for any, and creates the missing ones for the whole workspace. */
export async function ensureLabels(client: LinearClient, names: string[], teamId?: string): Promise<string[]> {
  if (names.length === 0) return [];
  const write = batchedWrites(client);
  const usable = (await client.all(ALL_LABELS, workspaceLabel, {})).filter(
    ({ isGroup, team }) => !isGroup && (!team || !teamId || team.id === teamId),
  );
  return Promise.all(
    [...new Set(names.map((name) => name.toLowerCase()))].map(async (name) => {
      const existing = usable.find((label) => labelName(label) === name);
      const id = existing?.id ?? randomUUID();
      if (!existing) await unlessRefused("conflict", write({ kind: "createLabel", values: { id, name } }));
      return id;
    }),
  );
}
