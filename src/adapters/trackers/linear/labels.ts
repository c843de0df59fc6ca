import { randomUUID } from "node:crypto";
import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import { AGENT_LABEL_PREFIX } from "../../../domain/ticket.ts";
import type { LinearClient } from "./client.ts";
import { Refusal } from "./errors.ts";
import { batchedWrites } from "./mutations.ts";
import { ALL_LABELS } from "./queries.ts";
import { labelNode } from "./shapes.ts";
import type { Team } from "./statuses.ts";
import { labelName } from "./tickets.ts";

const team = z.object({ id: z.string() }).nullable();
const workspaceLabel = z.object({ ...labelNode.shape, id: z.string(), isGroup: z.boolean(), team });

/** Each wanted label for each team, with the id of the one that the team can use, if there is one. */
async function findLabels(
  client: LinearClient,
  names: readonly string[],
  teams: readonly Team[],
): Promise<{ name: string; team: Team; id: string | undefined }[]> {
  const labels = (await client.all(ALL_LABELS, workspaceLabel, {})).filter(({ isGroup }) => !isGroup);
  return [...new Set(names.map((name) => name.toLowerCase()))].flatMap((name) =>
    teams.map((team) => {
      const usable = labels.find((label) => labelName(label) === name && (label.team?.id ?? team.id) === team.id);
      return { name, team, id: usable?.id };
    }),
  );
}

function lacking(found: { name: string; id: string | undefined }[]): string[] {
  return [...new Set(found.flatMap(({ name, id }) => (id === undefined ? name : [])))];
}

/** Of the labels that pick one of these models, or any, those that one of the teams lacks. */
export async function missingLabels(
  client: LinearClient,
  models: readonly string[],
  teams: readonly Team[],
): Promise<string[]> {
  const names = [...models, "any"].map((model) => AGENT_LABEL_PREFIX + model);
  return lacking(await findLabels(client, names, teams));
}

/** Gives the labels' ids. A missing one is created for the workspace or, as that can be for admins only, for the teams. */
export async function ensureLabels(client: LinearClient, names: string[], teams: readonly Team[]): Promise<string[]> {
  if (names.length === 0) return [];
  const write = batchedWrites(client);
  let found = await findLabels(client, names, teams);
  let refusal = "";
  for (const scope of ["workspace", "team"]) {
    const wanted =
      scope === "workspace"
        ? lacking(found).map((name) => ({ name }))
        : found.flatMap(({ name, team, id }) => (id === undefined ? { name, teamId: team.id } : []));
    if (wanted.length === 0) break;
    await Promise.all(
      wanted.map((values) =>
        write({ kind: "createLabel", values: { id: randomUUID(), ...values } }).catch((error: unknown) => {
          if (!(error instanceof Refusal)) throw error;
          refusal = error.message;
        }),
      ),
    );
    found = await findLabels(client, names, teams);
  }
  const missing = lacking(found).join(", ");
  if (missing === "") return found.flatMap(({ id }) => id ?? []);
  throw new CrewError(`Could not create ${missing} for the workspace or for the team. ${refusal}`, {
    remedy: `Linear can limit who manages labels. Ask an admin or the team's owner to create ${missing}.`,
  });
}
