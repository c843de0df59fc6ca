import { randomUUID } from "node:crypto";
import type { Tracker } from "../../../domain/tracker.ts";
import { batched } from "../../../os/batch.ts";
import { digest } from "../common/digest.ts";
import type { LinearClient } from "./client.ts";
import { unlessRefused } from "./errors.ts";
import type { Write } from "./mutations.ts";
import { HOLDS } from "./queries.ts";
import { noteNode } from "./shapes.ts";

export const HOLD_MARKER = /`crew hold [0-9a-f]{8}`/;

/** Notes come and go without end, so they are found by their marker and not by a derived id. */
export function holdNotes(client: LinearClient, write: Write): Tracker["noteHold"] {
  const written = new Map<string, string>();
  const notesOn = batched(
    async (ids: string[]) => {
      const notes = (await client.all(HOLDS, noteNode, { ids })).filter(({ body }) => HOLD_MARKER.test(body));
      return ids.map((id) => notes.filter(({ issueId }) => issueId === id));
    },
    { size: 100 },
  );

  return async ({ id: issueId }, text) => {
    if (text !== undefined && written.get(issueId) === text) return;
    written.delete(issueId);
    const notes = await notesOn(issueId);
    if (text !== undefined) {
      // Linear rewrites the text, so the marker carries its digest.
      const marker = `\`crew hold ${digest(text).slice(0, 8)}\``;
      const kept = notes.pop();
      const values = { id: kept?.id ?? randomUUID(), issueId, body: `${text}\n\n${marker}` };
      if (!kept?.body.includes(marker)) {
        await unlessRefused("conflict", write({ kind: kept ? "updateComment" : "createComment", values }));
      }
      written.set(issueId, text);
    }
    await Promise.all(
      notes.map(({ id }) => unlessRefused("not-found", write({ kind: "deleteComment", values: { id } }))),
    );
  };
}
