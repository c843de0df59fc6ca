import { randomUUID } from "node:crypto";
import type { LinearClient } from "./client.ts";
import { unlessRefused } from "./errors.ts";
import type { Write } from "./mutations.ts";
import { ALL_LABELS } from "./queries.ts";
import type { LabelNode } from "./shapes.ts";
import { labelName } from "./tickets.ts";

type WorkspaceLabel = LabelNode & { id: string; isGroup: boolean; team: { id: string } | null };

/** Finds each label, for one team or for any, and creates the missing ones for the whole workspace. */
export async function ensureLabels(
  client: LinearClient,
  write: Write,
  names: string[],
  teamId?: string,
): Promise<{ id: string; name: string; created: boolean }[]> {
  if (names.length === 0) return [];
  const usable = (await client.all<WorkspaceLabel>(ALL_LABELS, {})).filter(
    ({ isGroup, team }) => !isGroup && (!team || !teamId || team.id === teamId),
  );
  return Promise.all(
    [...new Set(names.map((name) => name.toLowerCase()))].map(async (name) => {
      const existing = usable.find((label) => labelName(label) === name);
      const id = existing?.id ?? randomUUID();
      if (!existing) await unlessRefused("conflict", write({ kind: "createLabel", values: { id, name } }));
      return { id, name, created: !existing };
    }),
  );
}
