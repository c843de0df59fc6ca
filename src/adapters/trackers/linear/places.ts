import * as z from "zod";
import { batched } from "../../../os/batch.ts";
import type { LinearClient } from "./client.ts";
import { wholeTeam } from "./project.ts";
import { PLACES } from "./queries.ts";
import { teamNode } from "./shapes.ts";
import type { Team } from "./statuses.ts";

const placeNode = z.object({ id: z.string(), state: z.object({ name: z.string() }), team: teamNode });

/** Asks Linear where a ticket stands. Undefined for one that no longer exists. */
export type ReadPlace = (ticketId: string) => Promise<{ team: Team; statusName: string } | undefined>;

export function placeReader(client: LinearClient): ReadPlace {
  return batched(
    async (ids: string[]) => {
      const issues = await client.all(PLACES, placeNode, { ids });
      return Promise.all(
        ids.map(async (id) => {
          const issue = issues.find((each) => each.id === id);
          return issue && { team: await wholeTeam(client, issue.team), statusName: issue.state.name };
        }),
      );
    },
    { size: 50, concurrency: 4 },
  );
}
