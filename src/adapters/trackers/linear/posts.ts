import * as z from "zod";
import type { Tracker } from "../../../domain/tracker.ts";
import { withoutMarkers } from "../common/claim.ts";
import type { Trust } from "./authors.ts";
import type { LinearClient } from "./client.ts";
import { postId } from "./comment-ids.ts";
import { unlessRefused } from "./errors.ts";
import type { Write } from "./mutations.ts";
import { PEOPLE } from "./queries.ts";
import { userNode } from "./shapes.ts";

const person = userNode.extend({ url: z.string(), active: z.boolean() }).nullable();
const people = z.object({ issue: z.object({ assignee: person, creator: person }) });

export function posts(client: LinearClient, write: Write, trust: Trust): Tracker["post"] {
  /** Linear turns the address of a profile into a mention. Only someone whose answer would be heard is asked. */
  async function mention(id: string): Promise<string> {
    const { assignee, creator } = (await client.request(PEOPLE, people, { id })).issue;
    const asked = [assignee, creator].find((user) => user?.active && trust({ user })?.isBot === false);
    return asked ? `${asked.url} ` : "";
  }

  return async ({ id: issueId }, { key, body, mentions }) => {
    const text = `${mentions ? await mention(issueId) : ""}${withoutMarkers(body)}`;
    const values = { id: postId(issueId, key), issueId, body: text };
    await unlessRefused("conflict", write({ kind: "createComment", values }));
  };
}
