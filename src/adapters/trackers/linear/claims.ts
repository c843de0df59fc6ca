import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../../../domain/log.ts";
import type { ClaimResult, Tracker } from "../../../domain/tracker.ts";
import { batched } from "../../../os/batch.ts";
import { type ClaimStore, takeClaim, withClaimMarker } from "../common/claim.ts";
import type { LinearClient } from "./client.ts";
import { claimCommentId, withReplacements } from "./comment-ids.ts";
import { unlessRefused } from "./errors.ts";
import type { Write } from "./mutations.ts";
import type { ReadPlace } from "./places.ts";
import { CLAIMS } from "./queries.ts";
import { noteNode } from "./shapes.ts";

const READ_LAG_MS = 1000;

export function runComments(
  client: LinearClient,
  write: Write,
  readPlace: ReadPlace,
  log: Log,
): Pick<Tracker, "claim" | "comment"> {
  const find = batched(
    async (commentIds: string[]) => {
      const chains = commentIds.map(withReplacements);
      const found = await client.all(CLAIMS, noteNode, { ids: chains.flat() });
      return chains.map((chain) => found.find(({ id }) => chain.includes(id)));
    },
    { size: 32, concurrency: 4 },
  );

  /** A rival's new comment may not be readable yet, and taking it for deleted would start the ticket twice. */
  async function readTaken(id: string): Promise<string | undefined> {
    return ((await find(id)) ?? (await sleep(READ_LAG_MS).then(() => find(id))))?.body;
  }

  async function create(id: string, issueId: string, body: string): Promise<boolean> {
    return (await unlessRefused("conflict", write({ kind: "createComment", values: { id, issueId, body } }))) ?? false;
  }

  return {
    claim(ticket, claimant, body, firstAttempt): Promise<ClaimResult> {
      const store: ClaimStore = {
        commentId: (attempt) => claimCommentId(ticket.id, attempt),
        create: (attempt, text) => create(store.commentId(attempt), ticket.id, text),
        read: (attempt) => readTaken(store.commentId(attempt)),
        statusNameNow: async () => (await readPlace(ticket.id))?.statusName,
      };
      return takeClaim(store, ticket, claimant, body, firstAttempt);
    },

    async comment(ticket, { claim, claimant, body: text, ...state }): Promise<void> {
      const body = withClaimMarker(text, claimant, state);
      for (const id of withReplacements(claim.commentId)) {
        if (await unlessRefused("not-found", write({ kind: "updateComment", values: { id, body } }))) return;
        // Undefined when the ticket itself is gone, and there is nowhere left to write.
        if ((await unlessRefused("not-found", create(id, ticket.id, body))) !== false) return;
      }
      log.debug("The run's comment keeps being deleted, so it is no longer written", { ticket: ticket.identifier });
    },
  };
}
