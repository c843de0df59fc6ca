import * as z from "zod";
import { CrewError } from "../../../domain/errors.ts";
import type { PullRequest, PullRequestRef } from "../../../domain/forge.ts";
import type { Host } from "../../../domain/host.ts";
import { repositoryField } from "./access.ts";
import { failingChecks, standingRequests, trustedComments } from "./feedback.ts";
import { type Answer, ask, type Request, read } from "./gh.ts";
import {
  COMMENTS,
  CONTEXTS,
  FOLLOWED,
  type Followed,
  followed,
  type List,
  type Page,
  REVIEWS,
  select,
  THREADS,
} from "./shapes.ts";

/** Well within the limit on nodes; the nearer limit is the ten seconds that GitHub gives a query. */
const PER_QUERY = 100;
const STATES = { OPEN: "open", MERGED: "merged", CLOSED: "closed" } as const;
const entry = z.object({ pullRequest: followed });

type Ask = (request: Request) => Promise<Answer>;

async function whole<T>(send: Ask, list: List<T>, id: string, first: Page<T>): Promise<T[]> {
  const nodes = [...first.nodes];
  for (let after = first.next; after !== undefined; ) {
    const query = `query More($id: ID!, $after: String!) {
      node(id: $id) { ... on ${list.parentType} { page: ${select(list, "first: 100 after: $after")} } }
    }`;
    const answer = await send({ query, variables: { id, after } });
    const shape = z.object({ node: z.object({ page: list.shape }) });
    const { page } = read(answer, shape, `Could not read a pull request's ${list.field}`).node;
    nodes.push(...page.nodes);
    after = page.next;
  }
  return nodes;
}

async function complete(send: Ask, found: Followed): Promise<PullRequest> {
  const state = STATES[found.state];
  const head = found.headRefOid;
  if (state !== "open") return { state, head, conflicting: false, failingChecks: [], comments: [] };

  // Just after a push, the list of commits may still end at the old head.
  const rollup = found.commits.nodes.find((node) => node?.commit.oid === head)?.commit.statusCheckRollup;
  const contexts = rollup ? await whole(send, CONTEXTS, rollup.id, rollup.contexts) : [];
  const comments = trustedComments(standingRequests(await whole(send, REVIEWS, found.id, found.reviews)));
  for (const thread of await whole(send, THREADS, found.id, found.reviewThreads)) {
    if (thread.isResolved) continue;
    comments.push(...trustedComments(await whole(send, COMMENTS, thread.id, thread.comments), thread));
  }
  const conflicting = found.mergeable === "CONFLICTING";
  return { state, head, conflicting, failingChecks: failingChecks(contexts), comments };
}

function followRequest(refs: readonly PullRequestRef[]): Request {
  const fields = refs.map(
    ({ repository, number }, at) =>
      `p${at}: ${repositoryField(repository)} { pullRequest(number: ${number}) { ...Followed } }`,
  );
  return { query: `query Follow {\n${fields.join("\n")}\n}\n${FOLLOWED}`, variables: {} };
}

export async function follow(host: Host, refs: readonly PullRequestRef[]): Promise<Map<string, PullRequest>> {
  const pullRequests = new Map<string, PullRequest>();
  // Once the server is down or limiting, it is asked no more, but what it has already said still counts.
  let outage: unknown;
  const send: Ask = (request) =>
    outage === undefined ? ask(host, refs[0]?.repository.host ?? "", request) : Promise.reject(outage);
  for (let start = 0; start < refs.length; start += PER_QUERY) {
    const chunk = refs.slice(start, start + PER_QUERY);
    const answer = await send(followRequest(chunk)).catch((error: unknown) => {
      outage = error;
    });
    for (const [at, { url }] of chunk.entries()) {
      const found = entry.safeParse(answer?.data[`p${at}`]).data?.pullRequest;
      try {
        if (found !== undefined) pullRequests.set(url, await complete(send, found));
      } catch (error) {
        if (!(error instanceof CrewError && error.kind === "failed")) outage = error;
      }
    }
  }
  if (outage !== undefined && pullRequests.size === 0) throw outage;
  return pullRequests;
}
