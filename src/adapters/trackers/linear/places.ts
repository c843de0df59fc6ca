import * as z from "zod";
import { batched } from "../../../os/batch.ts";
import type { LinearClient } from "./client.ts";
import { wholeTeam } from "./project.ts";
import { PLACES } from "./queries.ts";
import { teamNode } from "./shapes.ts";
import type { Team } from "./statuses.ts";

const placeNode = z.object({ id: z.string(), state: z.object({ name: z.string() }), team: teamNode });

/** Where tickets stand. */
export interface Places {
  /** By ticket id, as last listed: what lets a move go without a read. */
  teams: Map<string, Team>;
  /** Asks Linear. Undefined for a ticket that no longer exists. */
  read(ticketId: string): Promise<{ team: Team; statusName: string } | undefined>;
}

export function trackPlaces(client: LinearClient): Places {
  const read = batched(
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
  return { teams: new Map(), read };
}
