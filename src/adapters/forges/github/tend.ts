// What crew does to a pull request once it is open.
import * as z from "zod";
import type { NewReply, PullRequestRef } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { fullName, repositoryField } from "./access.ts";
import { replyMark } from "./comments.ts";
import { type Ask, whole } from "./follow.ts";
import { ask, read, rest } from "./gh.ts";
import { COMMENTS, CONVERSATION } from "./shapes.ts";

const REPLY = `mutation Reply($id: ID!, $body: String!) {
  done: addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: $body }) { clientMutationId }
}`;
const COMMENT = `mutation Reply($id: ID!, $body: String!) {
  done: addComment(input: { subjectId: $id, body: $body }) { clientMutationId }
}`;
const READY = `mutation Ready($id: ID!) {
  done: markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId }
}`;
const done = z.object({ done: z.object({}) });

async function lookUp<T>(send: Ask, ref: PullRequestRef, fields: string, shape: z.ZodType<T>): Promise<T> {
  const query = `query Look { ${repositoryField(ref.repository)} { pullRequest(number: ${ref.number}) { ${fields} } } }`;
  const found = z.object({ repository: z.object({ pullRequest: shape }) });
  return read(await send({ query, variables: {} }), found, `Could not read ${ref.url}`).repository.pullRequest;
}

export async function reply(host: Host, ref: PullRequestRef, { id, thread, text }: NewReply): Promise<void> {
  const send: Ask = (request) => ask(host, ref.repository.host, request);
  const parent = thread ?? (await lookUp(send, ref, "id", z.object({ id: z.string() }))).id;
  const mark = replyMark(id);
  const present = await whole(send, thread === undefined ? CONVERSATION : COMMENTS, parent);
  if (present.some((each) => each?.viewerDidAuthor && each.body.startsWith(mark))) return;
  const variables = { id: parent, body: `${mark}\n${text}` };
  read(await send({ query: thread === undefined ? COMMENT : REPLY, variables }), done, `Could not reply on ${ref.url}`);
}

export async function markReady(host: Host, ref: PullRequestRef): Promise<void> {
  const send: Ask = (request) => ask(host, ref.repository.host, request);
  const { id, isDraft } = await lookUp(send, ref, "id isDraft", z.object({ id: z.string(), isDraft: z.boolean() }));
  if (isDraft) read(await send({ query: READY, variables: { id } }), done, `Could not mark ${ref.url} as ready`);
}

export async function rerun(host: Host, { repository }: PullRequestRef, group: string): Promise<string | undefined> {
  const path = `repos/${fullName(repository)}/actions/runs/${Number(group)}/rerun-failed-jobs`;
  const { refusal } = await rest(host, repository.host, "POST", path, {});
  return refusal !== undefined && /already running/i.test(refusal) ? undefined : refusal;
}

export async function assign(
  host: Host,
  { repository, number }: PullRequestRef,
  { labels, reviewers }: { labels: readonly string[]; reviewers: readonly string[] },
): Promise<string[]> {
  const post = async (path: string, body: object): Promise<string | undefined> =>
    (await rest(host, repository.host, "POST", `repos/${fullName(repository)}/${path}`, body)).refusal;
  const refusals: string[] = [];
  const unlabelled = labels.length === 0 ? undefined : await post(`issues/${number}/labels`, { labels });
  if (unlabelled !== undefined) refusals.push(`could not be labelled ${labels.join(", ")}: ${unlabelled}`);
  // One at a time, since one name that GitHub refuses loses all that are asked for with it.
  for (const reviewer of reviewers) {
    const [name, team] = reviewer.replace(/^@/, "").split("/");
    const body = team === undefined ? { reviewers: [name] } : { team_reviewers: [team] };
    const refusal = await post(`pulls/${number}/requested_reviewers`, body);
    // A team's list may well name the user.
    if (refusal === undefined || /pull request author/i.test(refusal)) continue;
    refusals.push(`could not be given the reviewer ${reviewer}: ${refusal}`);
  }
  return refusals;
}
