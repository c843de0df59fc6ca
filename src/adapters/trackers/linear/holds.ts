import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Tracker } from "../../../domain/tracker.ts";
import { batched } from "../../../os/batch.ts";
import { digest } from "../common/digest.ts";
import type { LinearClient } from "./client.ts";
import { unlessRefused } from "./errors.ts";
import type { Write } from "./mutations.ts";
import { HOLDS } from "./queries.ts";
import { listOf, noteNode } from "./shapes.ts";

export const HOLD_MARKER = /`crew hold [0-9a-f]{8}`/;
export const RELEASED_MARKER = "`crew hold 00000000`";

const holdNode = noteNode.extend({ issue: z.object({ comments: listOf(z.object({})) }).nullable() });

/** Notes come and go without end, so they are found by their marker and not by a derived id. */
export function holdNotes(client: LinearClient, write: Write): Tracker["noteHold"] {
  const written = new Map<string, string>();
  const notesOn = batched(
    async (ids: string[]) => {
      const notes = (await client.all(HOLDS, holdNode, { ids })).filter(({ body }) => HOLD_MARKER.test(body));
      return ids.map((id) => notes.filter(({ issueId }) => issueId === id));
    },
    { size: 100 },
  );

  return async ({ id: issueId }, text) => {
    if (text !== undefined && written.get(issueId) === text) return;
    written.delete(issueId);
    const notes = await notesOn(issueId);
    // Deleting a note would take its replies with it, and the marker is what has the ticket's comments read.
    const isAnswered = (notes.at(-1)?.issue?.comments.nodes.length ?? 0) > 1;
    if (text !== undefined || isAnswered) {
      // Linear rewrites the text, so the marker carries its digest.
      const marker = text === undefined ? RELEASED_MARKER : `\`crew hold ${digest(text).slice(0, 8)}\``;
      const kept = notes.pop();
      const values = {
        id: kept?.id ?? randomUUID(),
        issueId,
        body: `${text ?? "crew no longer holds this ticket."}\n\n${marker}`,
      };
      if (!kept?.body.includes(marker)) {
        await unlessRefused("conflict", write({ kind: kept ? "updateComment" : "createComment", values }));
      }
      if (text !== undefined) written.set(issueId, text);
    }
    await Promise.all(
      notes.map(({ id }) => unlessRefused("not-found", write({ kind: "deleteComment", values: { id } }))),
    );
  };
}
